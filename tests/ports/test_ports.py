"""The JavaScript and Go ports, judged beside the reference."""

import base64
import json
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from toolchains import tool

from mediaconform.specs.capabilities import NEEDS

PORTS = Path(__file__).parents[2] / "conformance" / "ports"
DECLARED = {"js": set(NEEDS), "go": {"core", "bytes"}}


@pytest.fixture(scope="module")
def adapters(tmp_path_factory):
    """The commands for the reference, a lone copy of the JavaScript port, and a build of the Go port."""
    node, go = tool("node"), tool("go")
    folder = tmp_path_factory.mktemp("ports")
    shutil.copytree(PORTS / "js", folder / "js")
    subprocess.run([go, "build", "-C", PORTS / "go", "-buildvcs=false", "-o", folder / "goport"], check=True)
    return [
        [sys.executable, "-m", "mediaconform.reference.adapter"],
        [node, str(folder / "js" / "adapter.js")],
        [str(folder / "goport")],
    ]


def test_one_run_shows_each_port_passing_all_that_it_declares(adapters, tmp_path):
    command = [sys.executable, "-m", "mediaconform.cli", "run", "--strict", "--json", "report.json"]
    # That the reference passes each case is another test.
    command += [f"--adapter={shlex.join(adapter)}" for adapter in adapters[1:]]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr
    ports = json.loads((tmp_path / "report.json").read_bytes())["ports"]
    assert {port["name"]: set(port["capabilities"]) for port in ports} == DECLARED
    for port in ports:
        declared = set(port["capabilities"])
        owed = [case for case in port["cases"] if declared.issuperset(case["needs"])]
        assert {case["verdict"] for case in owed} == {"pass"}, port["name"]
        assert {need for case in owed for need in case["needs"]} >= declared


def random_pictures():
    chance = random.Random(1)
    # Scanlines of exactly one deflate block, of a byte more, and of exactly two; then the longest edges.
    shapes = [(28, 771, False), (1, 16384, False), (28, 1542, False), (16384, 1, True)]
    shapes += [(chance.randint(1, 300), chance.randint(1, 300), chance.random() < 0.5) for _ in range(20)]
    for width, height, alpha in shapes:
        pixels = base64.b64encode(chance.randbytes(width * height * (4 if alpha else 3))).decode()
        yield {"width": width, "height": height, "alpha": alpha, "pixels": pixels}


def encode_all(adapter, pictures):
    run = {"type": "run", "op": "encodePng", "styles": [], "args": {}, "env": {}, "options": {}}
    with subprocess.Popen(adapter, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        ask({"type": "hello", "protocol": 1})
        return [ask({**run, "id": str(number), **each})["result"] for number, each in enumerate(pictures)]


def test_the_three_ports_write_the_same_png_bytes(adapters):
    pictures = list(random_pictures())

    reference, js, go = (encode_all(adapter, pictures) for adapter in adapters)

    assert len({file["sha256"] for file in reference}) == len(pictures)
    assert js == reference
    assert go == reference
