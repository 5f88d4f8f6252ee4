"""Installs the committed project as users do, far from the checkout, and runs the gate there."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "clone", "-q", ROOT, folder / "clone"], check=True)
        # The wheel is built from the sdist, which shows that the sdist is whole too.
        subprocess.run([sys.executable, "-m", "build", "-q", "-o", folder, folder / "clone"], check=True)
        sources = {"wheel": str(next(folder.glob("*.whl"))), "git": f"git+{ROOT.as_uri()}"}
        for kind, source in sources.items():
            venv.create(folder / kind, with_pip=True)
            subprocess.run([folder / kind / "bin/pip", "install", "-q", source], check=True)
            print(f"installed from {kind}:", flush=True)
            subprocess.run([folder / kind / "bin/mediaconform", "run"], cwd=folder / kind, check=True)


if __name__ == "__main__":
    main()
