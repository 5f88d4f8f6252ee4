"""A loaded case. Its placeholders and generated values are filled in only when it runs."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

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
    styles: list[Any]
    calls: list[JsonObject]  # with the keys of specs/case-format.md, and `op` always there
    faces: tuple[Face, ...]
    files: JsonObject = field(default_factory=dict)
    down: tuple[str, ...] = ()
    slow: bool = False
    real_time: bool = False
    note: str = ""
    source: str = ""
    former_ids: tuple[str, ...] = ()  # what it was called before it was moved or renamed

    @functools.cached_property
    def text(self) -> str:
        """All that a run of it can see, for quick searches."""
        return json.dumps([self.styles, self.calls, self.files])

    def mentions(self, name: str) -> bool:
        return f"{{{name}}}" in self.text or f'"origin": "{name}"' in self.text
