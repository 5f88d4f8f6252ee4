"""The manual and the spec say what the table of arguments says."""

import re
import runpy

from harness_kit import ROOT

from mediaconform.reference.assets.arguments import ARGUMENTS

MANUAL = (ROOT / "docs/image-tool.md").read_text("utf-8")


def test_the_manuals_table_is_current():
    table = runpy.run_path(ROOT / "tests/assets/manual_table.py")["argument_table"]()

    assert f"\n\n{table}\n\n" in MANUAL, "paste in: python tests/assets/manual_table.py"


def test_the_spec_has_the_same_21_arguments():
    section = (ROOT / "specs/assets.md").read_text("utf-8").split("## Arguments")[1].split("##")[0]

    rows = re.findall(r"^\| `(\w+)` \| ?(\w*) \|", section, re.MULTILINE)

    assert rows == [(argument.name, argument.type or "") for argument in ARGUMENTS]
    assert len(rows) == 21


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})

    assert sorted(file.suffix for file in (tmp_path / "art").iterdir()) == [".json", ".png"]
