"""An audit is a gate like `run`: it has tables in the config file, and shards."""

import json
import shutil

import pytest
from harness_kit import ROOT, cli
from toolchains import need_a_box

CONFIG = """
baseline = "known.json"
json = "report.json"

[[audit]]
command = "python3 app.py"
provider = "openai"
select = ["start/close/once", "start/4*/once"]

[[audit]]
command = "python3 app.py"
provider = "acme.json"
select = ["start/reset/once", "start/500/once"]
strict = true
"""


@pytest.fixture
def folder(tmp_path):
    need_a_box()
    shutil.copy(ROOT / "tests/stored/version-1/app.py", tmp_path)
    (tmp_path / "acme.json").write_text('{"extends": "xai"}')
    (tmp_path / "mediaconform.toml").write_text(CONFIG)
    (tmp_path / "below").mkdir()
    return tmp_path


def verdicts(file):
    return {
        (port["name"], case["id"]): case["verdict"]
        for port in json.loads(file.read_bytes())["ports"]
        for case in port["cases"]
    }


def test_each_table_is_audited_in_the_files_folder_with_one_baseline(folder):
    cli("audit", "--update-baseline", cwd=folder / "below")

    done = cli("audit", cwd=folder / "below")

    assert done.returncode == 0, done.stdout + done.stderr
    assert list(json.loads((folder / "known.json").read_bytes())["ports"]["python3 app.py"]) == [
        *("acme:start/500/once", "acme:start/reset/once"),
        *("openai:start/429_retry_after/once", "openai:start/close/once"),
    ]
    assert {name for name, _ in verdicts(folder / "report.json")} == {"python3 app.py", "python3 app.py (2)"}


def test_shards_merge_into_the_whole(folder):
    words = ["--provider", "openai", "-k", "start/4*/once", "--", "python3", "app.py"]
    cli("audit", "--json", "whole.json", *words, cwd=folder)
    for number in (1, 2):
        cli("audit", "--shard", f"{number}/2", "--json", f"shards/{number}.json", *words, cwd=folder)

    cli("report", "shards", "--json", "merged.json", cwd=folder)

    assert verdicts(folder / "merged.json") == verdicts(folder / "whole.json")
    assert "no report of shard 2/2" in cli("report", "shards/1.json", cwd=folder).stdout


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("strict = true", "there is nothing to audit"),
        ('[audit]\ncommand = "a"', "Write [[audit]], with two brackets"),
        ('[[audit]]\ncommand = "a"\nbaseline = "b"', "Move it above the first [[audit]]"),
        ('[[audit]]\ncommand = "a"\nno-sandbox = true', "Name it with --provider"),
    ],
)
def test_a_faulty_table_is_told_what_to_change(tmp_path, config, message):
    (tmp_path / "mediaconform.toml").write_text(config)

    done = cli("audit", cwd=tmp_path)

    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
