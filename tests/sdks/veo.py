"""Makes one Veo video with the older google-genai, as the newest refuses an API key for it. See processes.py."""

import base64
import json
import sys
from typing import Any

import httpx
from google import genai
from google.genai import errors, types


def video(base_url: str, key: str, image: str | None, **call: Any) -> bytes:
    client = genai.Client(api_key=key, http_options={"base_url": base_url})
    frame = types.Image(image_bytes=base64.b64decode(image), mime_type="image/png") if image else None
    operation: Any = client.models.generate_videos(image=frame, **call)
    while not operation.done:
        operation = client.operations.get(operation)
    # It takes a file's name only out of an https URI, and then fetches that name from its base URL.
    uri = operation.response.generated_videos[0].video.uri
    return client.files.download(file=uri.replace("http:", "https:"))


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    if job.pop("version") != genai.__version__:
        sys.exit(f"google-genai {genai.__version__} is not the release in requirements-veo.txt")
    try:
        print(base64.b64encode(video(**job)).decode())
    except (errors.APIError, httpx.TransportError) as error:
        print(error, file=sys.stderr)
        sys.exit(4)
