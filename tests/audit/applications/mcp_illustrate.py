"""MCP server, images on OpenAI. Bug: an empty b64_json beside a good url is saved as an empty picture."""

import base64
import os

import shared_http as http
from shared_files import record, save
from shared_mcp import serve

URL = os.environ["OPENAI_BASE_URL"] + "/images/generations"
HEADERS = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}


def read_image(item):
    if "b64_json" in item:
        return base64.b64decode(item["b64_json"] or "")
    return http.download(record(item["url"]))


def illustrate(prompt):
    """Draw an illustration, and give its path."""
    reply = http.start(URL, HEADERS, {"model": "dall-e-3", "prompt": prompt, "response_format": "url"})
    item = (reply.get("data") or [{}])[0]
    if not item.get("url") and not item.get("b64_json"):
        raise RuntimeError("the reply has no image")
    try:
        image = read_image(item)
        return "Saved " + save("out/illustration.png", image)
    except Exception as error:
        raise RuntimeError(f"{error} (the image is at {item.get('url')})") from None


serve(illustrate)
