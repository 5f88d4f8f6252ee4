"""Batch of three icons on OpenAI. Bug: it saves only at the end, so a later failure drops the paid icons."""

import base64
import os
import sys

import shared_http as http
from shared_files import is_whole_media, save
from shared_wire import RequestError

URL = os.environ["OPENAI_BASE_URL"] + "/images/generations"
HEADERS = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
ICONS = ["home", "search", "settings"]


def draw(name):
    reply = http.start(URL, HEADERS, {"model": "gpt-image-2.6-flare", "prompt": f"a line icon for {name}"})
    item = (reply.get("data") or [{}])[0]
    image = base64.b64decode(item["b64_json"]) if item.get("b64_json") else http.download(item.get("url"))
    if not is_whole_media(image):
        raise ValueError("the reply holds no image")
    return image


try:
    images = {name: draw(name) for name in ICONS}
    for name, image in images.items():
        print(save(f"out/{name}.png", image))
except (RequestError, ValueError, OSError) as error:
    sys.exit(f"icon set failed: {error}")
