"""No value that --pass-env let through shows anywhere, whole or in part."""

import json
import os

import pytest
from harness.test_unruly_adapters import UNRULY, told
from harness_kit import cli, python_command, write_cases

SECRET = 'Qz"7/\\k+Wv9é-Jx4Tn8'
PARTS = ("Qz", "Wv9", "Jx4Tn8")
REPORTS = {"--json": "r.json", "--junit": "r.xml", "--markdown": "r.md", "--html": "r.html"}


def all_that_is_shown(folder, secret, *cases):
    words = ["--adapter", UNRULY, "--cases", write_cases(folder, *cases), "--pass-env", "ASKED", "--verbose"]
    words += [word for pair in REPORTS.items() for word in pair]
    done = cli("run", *words, cwd=folder, env=os.environ | {"ASKED": secret})
    assert (done.returncode, done.stderr) == (1, "")
    page = (folder / "r.html").read_text().partition("</style>")[2]  # before it, a hash may hold any letters
    return done.stdout + page + "".join((folder / name).read_text() for name in ("r.json", "r.xml", "r.md"))


def test_it_is_hidden_before_any_cut_and_in_any_escape(tmp_path):
    cuts = {
        "echo": (0, 115, 195, 230, 395, 2040),
        "echo as chatter": (195,),
        "echo in a broken message": (72, 135),
    }
    cases = [
        told(f"{prompt} {after}", prompt, after=after, url="{server}/")
        for prompt, places in cuts.items()
        for after in places
    ]

    shown = all_that_is_shown(tmp_path, SECRET, *cases)

    assert "{$ASKED}" in shown
    assert [part for part in PARTS if part in shown] == []


@pytest.mark.parametrize("secret", ["12345678", "problems"])
def test_a_value_that_is_also_json_breaks_no_report(tmp_path, secret):
    all_that_is_shown(tmp_path, secret, told("a", "echo", after=0, url="{server}/"))

    [port] = json.loads((tmp_path / "r.json").read_bytes())["ports"]
    failure = port["cases"][0]["failure"]
    assert secret not in json.dumps([port["version"], *failure.values()])


def test_it_is_hidden_before_hello(tmp_path):
    adapter = python_command(
        "-c",
        "import os, sys; said = 'x' * 195 + os.environ['ASKED']; print(said, file=sys.stderr); print(said)",
    )

    done = cli(
        "run",
        "--adapter",
        adapter,
        "--pass-env",
        "ASKED",
        "-k",
        "ID-4",
        cwd=tmp_path,
        env=os.environ | {"ASKED": SECRET},
    )

    assert done.returncode == 2
    assert [part for part in PARTS if part in done.stderr] == []
