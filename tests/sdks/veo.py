"""Makes one Veo video with the older google-genai, as the newest refuses an API key for it. See processes.py."""

import base64
import json
import sys
from typing import Any

import httpx
from google import genai
from google.genai import errors, types


def video(image: str | None, **call: Any) -> bytes:
    client = genai.Client()
    frame = types.Image(image_bytes=base64.b64decode(image), mime_type="image/png") if image else None
    operation: Any = client.models.generate_videos(image=frame, **call)
    while not operation.done:
        operation = client.operations.get(operation)
    return client.files.download(file=operation.response.generated_videos[0].video.uri)


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    if job.pop("version") != genai.__version__:
        sys.exit(f"google-genai {genai.__version__} is not the release in requirements-veo.txt")
    try:
        print(base64.b64encode(video(**job)).decode())
    except (errors.APIError, httpx.TransportError) as error:
        print(error, file=sys.stderr)
        sys.exit(4)
