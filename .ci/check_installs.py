"""Installs the committed project as users do, far from the checkout, and runs the gate and the plugin there."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLD_PYTESTS = ["pytest==7.4.4", "pytest==8.3.5"]  # the plugin loads into whichever one a team has


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "clone", "-q", ROOT, folder / "clone"], check=True)
        # The wheel is built from the sdist, which shows that the sdist is whole too.
        subprocess.run([sys.executable, "-m", "build", "-q", "-o", folder, folder / "clone"], check=True)
        empty = tempfile.mkdtemp(dir=folder)
        sources = {"wheel": str(next(folder.glob("*.whl"))), "git": f"git+{ROOT.as_uri()}"}
        for (kind, source), pytest in zip(sources.items(), OLD_PYTESTS, strict=True):
            home = folder / kind
            venv.create(home, with_pip=True)
            subprocess.run([home / "bin/pip", "install", "-q", source, pytest], check=True)
            print(f"installed from {kind}, beside {pytest}:", flush=True)
            subprocess.run([home / "bin/mediaconform", "run"], cwd=home, check=True)
            subprocess.run([home / "bin/pytest", "-q", "--mediaconform", "-k", "ID-3"], cwd=empty, check=True)


if __name__ == "__main__":
    main()
