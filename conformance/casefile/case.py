"""A loaded case. Its placeholders and generated values are filled in only when it runs."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mediaconform.specs.requirements import Level, requirements

from .setting import Setting
from .style_facts import StyleFacts, facts_of

JsonObject = dict[str, Any]
Face = Literal["function", "tool"]

BUNDLED = Path(__file__).parent.parent / "cases"

TOOL_NAMES = {
    "image": "generate_image",
    "video": "generate_video",
    "speech": "generate_speech",
    "transcribe": "transcribe_audio",
    "cloneVoice": "clone_voice",
    "talking": "talking_video",
}


@dataclass(frozen=True)
class Case:
    id: str
    file: Path
    needs: tuple[str, ...]  # with all that they imply
    requirements: tuple[str, ...]
    styles: list[Any]  # as they are sent to the port, which some cases expect to refuse them
    calls: list[JsonObject]  # as written, with `op` always there. A run fills each in, and reads it as a Call
    faces: tuple[Face, ...]
    files: JsonObject = field(default_factory=dict)
    down: tuple[str, ...] = ()
    slow: bool = False
    real_time: bool = False
    note: str = ""
    source: str = ""
    former_ids: tuple[str, ...] = ()  # what it was called before it was moved or renamed

    @property
    def level(self) -> Level:
        main_rule = requirements().get(self.requirements[0]) if self.requirements else None
        return main_rule.level if main_rule else "must"

    @property
    def listens(self) -> bool:
        """True if the server goes on listening after the last answer."""
        return "listenMs" in self.calls[-1]

    @functools.cached_property
    def setting(self) -> Setting:
        return Setting.of(self.styles, self.calls, self.files)

    @functools.cached_property
    def style_facts(self) -> tuple[StyleFacts, ...]:
        return facts_of(self.styles)
