"""One job, as an SDK and as the reference each do it on the same simulated provider."""

import asyncio
import base64
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from mediaconform.conformance.casefile.sharing import on_fake_origins
from mediaconform.fake_server import content, templates
from mediaconform.fake_server.simulation.provider_files import BUNDLED
from mediaconform.fake_server.simulation.simulator import KEY
from mediaconform.reference import Host, create_media, load_style
from mediaconform.reference.core.host import Clock
from mediaconform.reference.engine import Engine

from .traffic import Sent

Json = dict[str, Any]
Origins = Mapping[str, str]
Output = Sequence[bytes] | str  # files, or a text

PROMPT = 'a "red" fox, café\nat dusk'
PNG, INPUT, SECOND_INPUT = (content.whole({"png": [side, side, 251]}) for side in (8, 5, 6))
MP3 = b"\xff\xfb\x90\x00".ljust(64, b"\0")
INPUT_URL = "https://inputs.invalid/in.png"  # only named: nobody fetches it


@dataclass(frozen=True)
class Scenario:
    name: str
    style: str  # and the simulated provider
    verb: str
    sdk: str  # its name and version
    args: Json  # for the reference
    theirs: Callable[[], Output]  # it finds the provider by the environment
    # Takes from the SDK's request what it alone sends and the provider does not need.
    tidy: Callable[[Sent], object] = field(default=lambda sent: None)
    # The SDK gives back a URL, which `fetched` then gets.
    leaves_download: bool = False

    def __str__(self) -> str:
        return f"{self.style}-{self.verb}-{self.name}"

    def by_reference(self, origins: Origins) -> Output:
        with tempfile.TemporaryDirectory() as folder:
            result = engine(self.style, origins).generate_blocking(self.verb, self.args, output_dir=folder)
            return result.get("text") or [Path(file["path"]).read_bytes() for file in result["files"]]


class _HurriedClock(Clock):
    async def sleep(self, ms: float) -> None:
        await asyncio.sleep(0)


def engine(name: str, origins: Origins) -> Engine:
    """The reference on a bundled style. The style trusts its other origins, so they too become the server."""
    server = origins["server"]
    style = templates.fill(on_fake_origins(load_style(name)), {"server": server, "cdn": server})
    host = Host(clock=_HurriedClock(), env={style["auth"]["env"][0]: KEY})
    return create_media(style, host, allow_private_origins=list(origins.values()))


@contextmanager
def simulated(style: str) -> Iterator[str]:
    """The provider's name or file. BFL's SDK fetches no file from loopback, but for its own base URL."""
    if style != "bfl":
        yield style
        return
    provider = json.loads((BUNDLED / "bfl.json").read_bytes())
    for route in provider["routes"]:
        if route["step"] == "start":
            route["fileUrl"] = "{server}/files/{fileId}"
    provider["routes"].append({"request": "GET /files/{id}", "step": "download"})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bfl.json")
        file.write_text(json.dumps(provider))
        yield str(file)


def default(style: str, verb: str, parameter: str = "model") -> Any:
    """What the style sends unasked. test_sources.py holds these against the SDKs' own lists."""
    return load_style(style)["verbs"][verb]["params"][parameter]["default"]


def base_url() -> str:
    """For an SDK that reads no variable for it."""
    return os.environ["MEDIACONFORM_BASE_URL"]


def fetched(url: str) -> bytes:
    return httpx.get(url).raise_for_status().content


def in_base64(file: bytes) -> str:
    return base64.b64encode(file).decode()


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{in_base64(png)}"
