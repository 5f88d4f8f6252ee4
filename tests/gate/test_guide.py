import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from gate.kit import TOY
from harness_kit import ROOT

from mediaconform.specs import schema

GUIDE = (ROOT / "docs/ci.md").read_text()


def test_the_commands_of_the_guide_take_a_port_that_fails_everything_to_a_green_gate(tmp_path):
    shutil.copy(TOY, tmp_path / "adapter.py")
    (tmp_path / "port.json").write_text("{}")
    script = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.S))
    script = re.sub(r"(.*)  # exits with (\d).*", r"status=0; \1 || status=$?; test $status = \2", script)
    few = 'select = ["core/job-ids", "core/sweep/job", "core/verbs"]'  # or it would be seven whole runs
    script = script.replace("\nbaseline = ", f"\n{few}\nbaseline = ", 1)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    done = subprocess.run(
        ["sh", "-exc", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    known = json.loads((tmp_path / "known-failures.json").read_text())["ports"]["toy"]
    assert known["core/job-ids/percent_encoded"] == "Not ported yet"
    assert known["core/sweep/job/failed"] == {"reason": "Not ported yet", "harms": ["false-success"]}
    assert "no verdict has changed" in (tmp_path / "reports/summary.md").read_text()


def test_the_guides_baseline_is_valid_and_every_setting_is_in_the_guide():
    schema.check("baseline", json.loads(re.search(r"```json\n(.*?)```", GUIDE, re.S)[1]))
    settings = json.loads((schema.FOLDER / "config.schema.json").read_text())["properties"]

    assert [key for key in settings if f"`{key}`" not in GUIDE and f"`[[{key}]]`" not in GUIDE] == []
