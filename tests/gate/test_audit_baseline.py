"""The baseline of a config file that has several audits."""

import json
import shutil

from harness_kit import ROOT, cli
from toolchains import need_a_box


def test_two_audits_of_one_command_and_provider_have_their_own_entries(tmp_path):
    need_a_box()
    shutil.copy(ROOT / "tests/stored/version-1/app.py", tmp_path)
    table = '[[audit]]\ncommand = "python3 app.py"\nprovider = "openai"\nselect = ["start/{}/once"]\n'
    (tmp_path / "mediaconform.toml").write_text(table.format("close") + table.format("reset"))

    done = cli("audit", "--baseline", "known.json", "--update-baseline", cwd=tmp_path)

    assert done.returncode == 0, done.stdout + done.stderr
    ports = json.loads((tmp_path / "known.json").read_bytes())["ports"]
    assert {name: list(entries) for name, entries in ports.items()} == {
        "python3 app.py": ["openai:start/close/once"],
        "python3 app.py (2)": ["openai:start/reset/once"],
    }
