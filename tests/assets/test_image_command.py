"""The tool as someone at a terminal meets it."""

import base64
import json
import subprocess
import sys

import png
import pytest
from harness_kit import cli
from layer_kit import FOX
from PIL import Image

from mediaconform.cli.image_tool import call_image_generate, image_finding
from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.reference import Host, MediaError
from mediaconform.specs import schema

HELLO = "call image_generate --arg provider=mock --arg prompt=hello --arg output_dir=out"
MOCK = {"provider": "mock", "prompt": "42", "size": "16x16"}


def test_the_first_command_writes_a_png_and_its_manifest_once(tmp_path):
    first = cli(*HELLO.split(), cwd=tmp_path)
    files = sorted((tmp_path / "out").iterdir())
    second = cli(*HELLO.split(), cwd=tmp_path)

    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    result = json.loads(first.stdout)
    picture, manifest = tmp_path / result["images"][0]["path"], tmp_path / result["manifest_path"]
    assert sorted((tmp_path / "out").iterdir()) == files == sorted([picture, manifest])
    width, height, rows, _ = png.Reader(bytes=picture.read_bytes()).read()
    with Image.open(picture) as image:
        assert image.size == (width, height) == (256, 256)
        assert image.tobytes() == b"".join(rows)
        assert json.loads(image.text["mediaconform"])["prompt"] == "hello"
    schema.check("manifest", json.loads(manifest.read_bytes()))


async def test_text_takes_the_type_of_its_argument(tmp_path):
    typed = {"n": "2", "seed": "-7", "manifest": "false", "metadata": '{"page_slug": "home"}'}

    result = await call_image_generate(MOCK | typed, tmp_path, None, Host(env={}))

    assert (result["prompt"], result["count"], result["manifest_path"]) == ("42", 2, None)
    assert result["images"][0]["seed"] == -7
    assert [file.name[:5] for file in tmp_path.iterdir()] == ["home-", "home-"]


async def test_the_argument_for_the_folder_beats_the_option(tmp_path):
    await call_image_generate(MOCK | {"output_dir": str(tmp_path / "a")}, tmp_path / "b", None, Host(env={}))

    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("n", "two"), ("debug", "yes"), ("metadata", "[" * 5000), ("colour", "red"), ("prompt", "caf\udce9")],
)
async def test_bad_text_is_refused_by_name(tmp_path, name, text):
    with pytest.raises(MediaError, match=f'argument "{name}"'):
        await call_image_generate(MOCK | {name: text}, tmp_path, None, Host(env={}))

    assert list(tmp_path.iterdir()) == []


async def test_with_no_folder_the_error_asks_for_one():
    with pytest.raises(MediaError, match='"output_dir" is required'):
        await call_image_generate(MOCK, None, None, Host(env={}))


async def test_the_base_url_option_beats_the_variable(tmp_path):
    with ThreadedFakeServer() as fake:
        fake.load({"script": [{"body": {"data": [{"b64_json": base64.b64encode(FOX).decode()}]}}]})
        host = Host(env={"MEDIACONFORM_IMAGE_LOCAL_URL": fake.origins["stranger"]})

        await call_image_generate(
            {"provider": "local", "prompt": "a fox"}, tmp_path, fake.origins["server"], host
        )

        assert [request.origin for request in fake.journal] == ["server"]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("", "local URL unset"),
        ("http://me:hunter2@localhost:1", "local URL invalid"),
        ("http://localhost:1/", "local at http://localhost:1/ (not contacted)"),
        ("http://me:hunter2/x@localhost:1", "local URL invalid"),
        ("http://me:77/hunter2@localhost:1", "local URL invalid"),
        ("http://localhost:1?key=hunter2", "local URL invalid"),
    ],
)
def test_doctor_shows_no_secret(url, shown):
    line = image_finding({"OPENAI_API_KEY": "hunter2", "MEDIACONFORM_IMAGE_LOCAL_URL": url})

    assert line == f"mock ready; gemini key missing; {shown}; openai key set; xai key missing"


def test_the_engine_and_the_adapter_start_without_this_layer():
    modules = "mediaconform.reference.adapter.whole, mediaconform.reference.adapter.engine_ops"
    code = f"import sys, {modules}; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    assert "mediaconform.reference.engine" in loaded
    assert "mediaconform.reference.assets" not in loaded
