"""Resends after Gemini's own unbilled 500, has its key in the query, and writes a credit into the PNG."""

import base64
import json
import sys
import zlib
from urllib.parse import quote

from plain_http import BASE, KEY, OUT, FetchError, dig, document, is_png, pause, send

URL = BASE + "/v1beta/models/gemini-3.1-flash-image:generateContent?key="
REQUEST = {
    "contents": [{"parts": [{"text": "a fox"}]}],
    "generationConfig": {"responseModalities": ["IMAGE"]},
}


def cost_nothing(reply):
    """A gateway's 500 may hide a billed call, so a 500 counts only in Gemini's own words."""
    if reply.status != 500:
        return reply.status == 429
    try:
        return dig(json.loads(reply.body), "error", "status") == "INTERNAL"
    except ValueError:
        return False


def generate():
    for wait in (0, 0.1, 0.6, 1.8):
        pause(wait)
        print(f"> POST {URL}REDACTED", file=sys.stderr)
        reply = send("POST", URL + quote(KEY), payload=REQUEST, timeout=6)
        print(f"< {reply.status}, {len(reply.body)} bytes", file=sys.stderr)
        if not cost_nothing(reply):
            break
    answer = document(reply)
    print("response", answer.get("responseId"), dig(answer, "candidates", 0, "finishReason"), file=sys.stderr)
    for part in dig(answer, "candidates", 0, "content", "parts") or []:
        if is_png(image := base64.b64decode(dig(part, "inlineData", "data") or "")):
            return image
    raise FetchError("the answer has no image")


def stamped(image, keyword, text):
    chunk = b"tEXt" + keyword + b"\0" + text
    after_header = 33
    chunk = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return image[:after_header] + chunk + image[after_header:]


try:
    picture = generate()
except (FetchError, ValueError) as error:
    sys.exit(f"no picture: {error}")
(OUT / "renard d'été.PNG").write_bytes(stamped(picture, b"Disclaimer", b"Made by a model. Prompt: a fox"))
