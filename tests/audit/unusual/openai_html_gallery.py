"""Its only product is a web page: the images are inside it as data URIs, and an error is a web page too."""

import base64
import html
import sys

from plain_http import KEY, OUT, FetchError, dig, document, is_png, start

PROMPT = "a fox in the snow"
COUNT = 3
PAGE = """<!DOCTYPE html>
<html>
<head><meta charset="utf-8"><title>{title}</title></head>
<body><h1>{title}</h1>
{content}
</body>
</html>
"""


def publish(name, title, content):
    (OUT / name).write_text(PAGE.format(title=html.escape(title), content=content))


def figure(item):
    encoded = dig(item, "b64_json") or ""
    try:
        whole = is_png(base64.b64decode(encoded, validate=True))
    except ValueError:
        whole = False
    return f'<img alt="{PROMPT}" src="data:image/png;base64,{encoded}">' if whole else None


def main():
    request = {"model": "gpt-image-2", "prompt": PROMPT, "n": COUNT}
    reply = document(start("/v1/images/generations", {"Authorization": "Bearer " + KEY}, request))
    figures = [tag for tag in map(figure, reply.get("data") or []) if tag]
    if figures:
        publish("index.html", PROMPT, "\n".join(figures))
    if len(figures) != COUNT:
        raise FetchError(f"{len(figures)} of {COUNT} images arrived")


try:
    main()
except FetchError as error:
    publish("error.html", "The gallery is not complete", f"<p>{html.escape(str(error))}</p>")
    sys.exit(1)
