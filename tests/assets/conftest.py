import base64
import json

import httpx
import pytest
from layer_kit import FOX

from mediaconform.reference import Host
from mediaconform.reference.assets import ImageTool, Permits

KEYS = {f"{name}_API_KEY": "key-of-the-test" for name in ("OPENAI", "GEMINI", "XAI")}


class Studio:
    """The tool on a mocked transport, which opens no socket."""

    def __init__(self, folder):
        self.folder = folder
        self.env = dict(KEYS)
        self.requests = []
        self.meanwhile = lambda: None
        self.serve(FOX)

    def serve(self, *images, **more):
        texts = [base64.b64encode(image).decode() for image in images]
        reply = {"data": [{"b64_json": text, **more} for text in texts]}
        self.body = json.dumps(reply, ensure_ascii=False).encode()

    def _answer(self, request):
        self.requests.append(request)
        self.meanwhile()

        async def pieces():
            for start in range(0, len(self.body), 65536):
                yield self.body[start : start + 65536]

        return httpx.Response(200, content=pieces())

    async def run(self, **args):
        host = Host(transport=lambda: httpx.MockTransport(self._answer), env=self.env)
        tool = ImageTool(host=host, permits=Permits.for_folder(self.folder))
        return await tool.run(
            {"provider": "openai", "prompt": "a fox", "output_dir": str(self.folder), **args}
        )


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path / "out")
