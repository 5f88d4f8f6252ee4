"""The tool face: a verb as a tool for a language model."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from .results import MediaFile, Result
from .values import JsonObject
from .verbs import VERBS, input_schema


@dataclass(frozen=True)
class Tool:
    verb: str
    kind: str
    accepted: Collection[str]
    generate: Callable[..., Awaitable[Result]]

    @property
    def name(self) -> str:
        return VERBS[self.verb].tool

    def definition(self) -> JsonObject:
        description, schema = VERBS[self.verb].description, input_schema(self.verb, self.accepted)
        return {"name": self.name, "description": description, "source": "media", "inputSchema": schema}

    async def run(self, args: Mapping[str, Any], **options: Any) -> JsonObject:
        """Make the call. Only cancellation raises: a failure is an answer that the model can read."""
        try:
            return self.answer(await self.generate(args, **options))
        except Exception as error:
            output = "\n".join([str(error), *getattr(error, "__notes__", ())])
            unsaved = getattr(error, "details", {}).get("inline")
            return {"isError": True, "output": output, **({"parts": unsaved} if unsaved else {})}

    def answer(self, result: Result) -> JsonObject:
        metadata: JsonObject = {"source": "media", "verb": self.verb, "status": result["status"]}
        metadata |= {key: value for key, value in result.items() if key in ("jobId", "unread")}
        if "text" in result:
            return {"isError": False, "output": result["text"], "metadata": metadata}
        output = f"{self.kind} ready: " + "\n".join(map(_place_of, result["files"]))
        return {"isError": False, "output": output, "metadata": metadata, "parts": result["files"]}


def _place_of(file: MediaFile) -> str:
    return file.get("path") or file.get("url") or f"[inline {file['mimeType']}]"
