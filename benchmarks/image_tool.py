"""`image_generate` beside OpenAI's SDK, on a loopback reply of ten 1024x1024 images."""

import asyncio
import base64
import os
import random
import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import openai
from timing import Comparison, best_seconds, report

from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.reference import Host
from mediaconform.reference.assets import ImageTool, Permits
from mediaconform.reference.binary import encode_png

COUNT, EDGE = 10, 1024
ROUNDS = 7


def measure() -> list[Comparison]:
    images = [encode_png(EDGE, EDGE, random.Random(seed).randbytes(3 * EDGE**2)) for seed in range(COUNT)]
    items = ",".join(f'{{"b64_json":"{base64.b64encode(image).decode()}"}}' for image in images)
    body = f'{{"created":1,"data":[{items}]}}'
    with ThreadedFakeServer() as fake, tempfile.TemporaryDirectory() as root:
        fake.load({"script": [{"rawBody": body, "headers": {"Content-Type": "application/json"}}]})
        origin = fake.origins["server"]
        host = Host(env={"MEDIACONFORM_IMAGE_LOCAL_URL": origin})
        tool = ImageTool(["local"], host, permits=Permits.for_folder(root))
        direct = openai.DefaultHttpxClient(trust_env=False)
        client = openai.OpenAI(api_key="none", base_url=f"{origin}/v1", http_client=direct)

        def ours() -> None:
            with tempfile.TemporaryDirectory(dir=root) as folder:
                args = {"provider": "local", "prompt": "a fox", "n": COUNT, "output_dir": folder}
                assert asyncio.run(tool.run(args))["count"] == COUNT

        def theirs() -> None:
            with tempfile.TemporaryDirectory(dir=root) as folder:
                for index, item in enumerate(client.images.generate(prompt="a fox", n=COUNT).data or ()):
                    with Path(folder, f"{index}.png").open("wb") as file:
                        file.write(base64.b64decode(item.b64_json or ""))
                        file.flush()
                        os.fsync(file.fileno())
                assert len(list(Path(folder).iterdir())) == COUNT

        rounds = [[best_seconds(work, repeats=1) for work in (ours, theirs)] for _ in range(ROUNDS)]
        seconds = [min(times) for times in zip(*rounds, strict=True)]
        peaks = [_peak_bytes(work) / len(body) for work in (ours, theirs)]
    print(
        f"Extra memory for a reply of {len(body) / 2**20:.0f} MiB: {peaks[0]:.2f}x its size (limit 3x)",
        end="",
    )
    print(f"; the SDK takes {peaks[1]:.2f}x")
    # Ours also validates, stamps and hashes each image, and writes a manifest.
    peer = "openai SDK, then decode, write and sync"
    return [
        Comparison(f"Save {COUNT} images of {EDGE}x{EDGE} from one reply", seconds[0], peer, seconds[1], 2)
    ]


def _peak_bytes(work: Callable[[], None]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


if __name__ == "__main__":
    report(measure())
