"""Small changes to the JavaScript port, read from the TOML files here, and the gate's verdict on each."""

import asyncio
import functools
import re
import shutil
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from mediaconform.conformance.casefile.faces import with_usual_faces
from mediaconform.conformance.casefile.loading import load_with_sweep
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port

HERE = Path(__file__).parent
JS_PORT = HERE.parents[1] / "conformance" / "ports" / "js"


@dataclass(frozen=True)
class Change:
    kind: str  # its harm, or else its file's name
    name: str
    edits: list
    rule: str | None
    breaks: tuple = ()  # every rule that it breaks, where the causes are scored
    is_saved_by_replies: bool = False  # it loses nothing while the error hands back what came (PAID-3)

    def __str__(self):
        return f"{self.kind}/{self.name}"

    def changed_files(self):
        texts = {edit["file"]: (JS_PORT / edit["file"]).read_text() for edit in self.edits}
        for edit in self.edits:
            assert texts[edit["file"]].count(edit["old"]) == 1, f"{self} no longer fits {edit['file']}"
            texts[edit["file"]] = texts[edit["file"]].replace(edit["old"], edit["new"])
        return texts

    def plant(self, folder, capabilities=None):
        """The adapter of a changed copy, which declares only these capabilities."""
        port = Path(shutil.copytree(JS_PORT, folder / "port"))
        for name, text in self.changed_files().items():
            (port / name).write_text(text)
        adapter = port / "adapter.js"
        if capabilities:
            text, count = re.subn(
                r"(?<=const CAPABILITIES = )\[.*?\]", str(capabilities), adapter.read_text()
            )
            assert count == 1
            adapter.write_text(text)
        return adapter


NO_REPLIES = Change(
    "recovery",
    "hands_back_no_replies",
    [{"file": "engine/receipts.js", "old": "this.#kept.length > 0 &&", "new": "false &&"}],
    "PAID-3",
)


def where_it_harms(change):
    return replace(change, edits=change.edits + NO_REPLIES.edits) if change.is_saved_by_replies else change


def changes(*kinds):
    return [
        Change(
            change.get("harm", kind),
            change["name"],
            change["edit"],
            change.get("rule"),
            tuple(change.get("rules", ())),
            change.get("is_saved_by_replies", False),
        )
        for kind in kinds
        for change in tomllib.loads((HERE / f"{kind}.toml").read_text())["change"]
    ]


@functools.cache
def all_cases():
    return [case for case in with_usual_faces(load_with_sweep()) if not case.slow]


def failures(adapter, until=lambda case: False, first=lambda case: True):
    """The cases that do not pass under --strict. To save time it starts with `first`, and stops at `until`."""
    found = []

    def on_verdict(case):
        if "failure" in case:
            found.append(case)
        return any(map(until, found))

    async def judge():
        async with Port(Launch(("node", str(adapter))), strict=True) as port:
            await port.greet()
            for is_first in (True, False):
                if not any(map(until, found)):
                    await port.judge([case for case in all_cases() if first(case) == is_first], on_verdict)

    asyncio.run(judge())
    return found
