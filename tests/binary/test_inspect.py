"""`mediaconform inspect`, as a user meets it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from mediaconform.cli.inspect import command
from mediaconform.reference.binary import encode_png

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"
PNG = encode_png(3, 2, bytes(18))
PNG_FIELDS = {"mimeType": "image/png", "width": 3, "height": 2}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fox.png").write_bytes(PNG)
    Path("song.wav").write_bytes(b"fLaC\0\0\0\x22")
    Path("page.png").write_text("<html>403</html>")


def inspect_json(*files, **options):
    run = CliRunner().invoke(command, ["--json", *files], catch_exceptions=False, **options)
    return run.exit_code, [json.loads(line) for line in run.stdout.splitlines()]


def test_each_file_gets_a_line_and_its_bytes_outrank_its_name():
    assert inspect_json("fox.png", "song.wav") == (
        0,
        [{"path": "fox.png", **PNG_FIELDS}, {"path": "song.wav", "mimeType": "audio/flac"}],
    )


def test_the_default_is_a_table():
    assert CliRunner().invoke(command, ["fox.png", "song.wav", "page.png"]).stdout.splitlines() == [
        "FILE      TYPE        PIXELS",
        "fox.png   image/png   3x2",
        "song.wav  audio/flac",
        "page.png  error       not a known image, video or audio format",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"hello", "not a known"), (PNG[:20], "broken image/png: it ends after 20 bytes")],
)
def test_a_file_that_is_not_recognised_gives_1_and_the_cause(content, cause):
    Path("odd").write_bytes(content)

    status, (odd, fox) = inspect_json("odd", "fox.png")

    assert (status, set(odd), fox["mimeType"]) == (1, {"path", "error"}, "image/png")
    assert cause in odd["error"]


@pytest.mark.parametrize(("path", "cause"), [("missing.png", "No such file"), (".", "Is a directory")])
def test_a_file_that_cannot_be_read_gives_2_and_the_others_are_still_told(path, cause):
    status, lines = inspect_json(path, "page.png", "fox.png")

    assert (status, [line["path"] for line in lines]) == (2, [path, "page.png", "fox.png"])
    assert cause in lines[0]["error"]


def test_no_file_is_bad_usage():
    assert inspect_json() == (2, [])


def test_standard_input_is_read():
    assert inspect_json("-", input=PNG) == (0, [{"path": "-", **PNG_FIELDS}])


@pytest.mark.parametrize("name", ["café [bold] 1.png", "two\nlines\x1b[31m.png"])
def test_an_odd_name_stays_text_on_one_line(name):
    Path(name).write_bytes(PNG)

    assert inspect_json(name) == (0, [{"path": name, **PNG_FIELDS}])
    _, row = CliRunner().invoke(command, [name], color=True).stdout.splitlines()
    assert row.isprintable()


def test_a_huge_file_takes_little_memory_and_no_http_library_is_loaded():
    with Path("fox.png").open("ab") as file:
        file.truncate(8 << 30)
    script = """
import resource, sys
from mediaconform.cli.inspect import command
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
try:
    command(["--json", "fox.png"])
finally:
    assert not {"httpx", "aiohttp"} & set(sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)

    assert json.loads(run.stdout) == {"path": "fox.png", **PNG_FIELDS}


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the third-party images in ../shared/samples")
def test_it_agrees_with_pillow_on_other_peoples_images(monkeypatch):
    monkeypatch.chdir(SAMPLES)
    expected = json.loads(Path("expected.json").read_text())

    assert inspect_json(*expected) == (0, [{"path": path, **fields} for path, fields in expected.items()])
