"""However a call ends, a file that has its name is whole."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("how", ["kill", "kill inside a write", "full disk"])
def test_no_half_written_file_has_a_final_name(tmp_path, how):
    command = [sys.executable, Path(__file__).with_name("cut_short.py"), how, tmp_path]

    last = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout.strip()

    whole = next((tmp_path / last).glob("*.png")).read_bytes()
    images, manifests = list(tmp_path.glob("*/*.png")), list(tmp_path.glob("*/*.json"))
    assert int(last) + 1 > len(images) > len(manifests) > 0  # some were stopped before each of the two files
    assert all(image.read_bytes() == whole for image in images)
    assert all(Path(json.loads(file.read_bytes())["images"][0]["path"]).exists() for file in manifests)
    assert bool(list(tmp_path.glob("*/.*.part"))) == (how != "full disk")
