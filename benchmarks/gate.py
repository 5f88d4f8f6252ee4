"""`mediaconform run`, start to verdict, beside a pytest replay of the cases that both can run."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from timing import Comparison, best_seconds, report

from mediaconform.conformance.casefile.call import Call
from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.judge.outcome import expected_on_tool_face
from mediaconform.conformance.runner.pacing import longest_wait_ms

REPLAY = Path(__file__).with_name("pytest_replay.py")
GATE = [sys.executable, "-m", "mediaconform.cli", "run"]
# One plain WSGI server has no faults, second origin or clock, and it tidies a leading //.
_BEYOND_PYTEST = re.compile(
    r'"\$\w+":|"(fault|bytes|framing|drip|stallMs|origin|routes|options|styleError|atMs)":|"path": "//|"HEAD"'
)


def plain_cases() -> list[dict[str, Any]]:
    """Those that wait in real time are left out too: they would cost the replay seconds, and us nothing."""
    return [
        _written_out(case)
        for case in load_cases()
        if case.needs == ("core",)
        and [call["op"] for call in case.calls] == ["generate"]
        and not (case.down or _BEYOND_PYTEST.search(json.dumps([case.styles, case.calls])))
        and all(style["baseUrl"].startswith("{server}") for style in case.styles)
        and longest_wait_ms(case, has_clock=False) < 50
        and expected_on_tool_face(Call.read(case.calls[0]), case.styles)[0] == "result"
    ]


def _written_out(case: Case) -> dict[str, Any]:
    call = case.calls[0]
    _, tool = expected_on_tool_face(Call.read(call), case.styles)
    return {"name": case.id, "styles": case.styles, "faces": case.faces, "args": {}, **call, "tool": tool}


def write_plain_cases(file: Path, copies: int = 1) -> int:
    cases = [
        case | {"name": f"{copy}/{case['name']}", "env": case["env"] | {"COPY": str(copy)}}
        for case in plain_cases()
        for copy in range(copies)
    ]
    file.write_text(json.dumps({"cases": cases}))
    return len(cases)


def measure() -> list[Comparison]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cases.json")
        env = os.environ | {"REPLAY_CASES": str(file), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        pytest = [sys.executable, "-m", "pytest", "-q", "-c", os.devnull, "-p", "no:cacheprovider"]
        pytest += ["-p", "pytest_httpserver.pytest_plugin", "--rootdir", str(REPLAY.parent), str(REPLAY)]

        def seconds(command: list[str], repeats: int) -> float:
            return best_seconds(
                lambda: subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True), repeats
            )

        for copies, repeats in ((1, 7), (10, 2)):
            count = write_plain_cases(file, copies)
            ours, theirs = seconds([*GATE, "--cases", str(file)], repeats), seconds(pytest, repeats)
            rows.append(Comparison(f"{count:,} cases, start to verdict", ours, "pytest replay", theirs, 3))
    return rows


if __name__ == "__main__":
    report(measure())
