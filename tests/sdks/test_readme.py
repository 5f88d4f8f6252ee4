import os
import re
import subprocess
import sys
from pathlib import Path

from .processes import FOLDER


def test_the_readmes_audit_prints_what_the_readme_shows(tmp_path):
    readme = (FOLDER.parent.parent / "README.md").read_text("utf-8")
    commands, shown = re.findall(r"(?ms)^```\w+\n(.*?)^```$", readme.partition("## Audit")[2])[:2]
    after_the_install = commands.partition("\n")[2].replace("import openai", "import sdks, openai")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PYTHONPATH": str(FOLDER.parent)}

    done = subprocess.run(
        ["sh", "-c", after_the_install], cwd=tmp_path, env=env, capture_output=True, text=True
    )

    assert done.returncode == 1
    assert [line for line in shown.splitlines() if line.rstrip(" …") not in done.stdout] == []
