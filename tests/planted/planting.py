"""Small changes to the JavaScript port, read from the TOML files here, and the gate's verdict on each."""

import asyncio
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from mediaconform.conformance.casefile.loading import load_with_sweep
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port

HERE = Path(__file__).parent
JS_PORT = HERE.parents[1] / "conformance" / "ports" / "js"


@dataclass(frozen=True)
class Change:
    kind: str  # its file's name
    name: str
    edits: list

    def __str__(self):
        return f"{self.kind}/{self.name}"

    def plant(self, folder, capabilities=None):
        """The adapter of a changed copy, which declares only these capabilities."""
        port = Path(shutil.copytree(JS_PORT, folder / "port"))
        for edit in self.edits:
            text = (port / edit["file"]).read_text()
            assert text.count(edit["old"]) == 1, f"{self} no longer fits {edit['file']}"
            (port / edit["file"]).write_text(text.replace(edit["old"], edit["new"]))
        adapter = port / "adapter.js"
        if capabilities:
            text, count = re.subn(
                r"(?<=const CAPABILITIES = )\[.*?\]", str(capabilities), adapter.read_text()
            )
            assert count == 1
            adapter.write_text(text)
        return adapter


def changes(*kinds):
    return [
        Change(kind, change["name"], change["edit"])
        for kind in kinds
        for change in tomllib.loads((HERE / f"{kind}.toml").read_text())["change"]
    ]


def failures(adapter, until=lambda case: False, chosen=lambda case: True):
    """The cases that do not pass under --strict. The run stops at the first that `until` holds for."""
    found = []

    def on_verdict(case):
        if "failure" in case:
            found.append(case)
        return "failure" in case and until(case)

    async def judge():
        async with Port(Launch(("node", str(adapter))), strict=True) as port:
            await port.greet()
            await port.judge(
                [case for case in load_with_sweep() if not case.slow and chosen(case)], on_verdict
            )

    asyncio.run(judge())
    return found
