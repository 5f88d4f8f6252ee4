"""A loaded case. Its placeholders and generated values are filled in only when it runs."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mediaconform.specs.requirements import Level, requirements

from .setting import Setting
from .style_facts import StyleFacts, facts_of

if TYPE_CHECKING:
    from mediaconform.fake_server.simulation.injections import Disturbance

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
class Simulation:
    """What a case of the sweep has in place of a script and expectations."""

    provider: str | Path
    disturbance: "Disturbance"
    files: int  # that the call saves when nothing goes wrong
    interval_ms: int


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
    simulation: Simulation | None = None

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

    def is_start(self, origin: str, method: str, target: str) -> bool:
        return any(
            start.matches(origin, method, target) for style in self.style_facts for start in style.starts
        )
