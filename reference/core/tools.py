"""The tool face: a verb as a tool for a language model."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from .call import Call
from .host import Options
from .values import JsonObject
from .verbs import VERBS, Argument


@dataclass(frozen=True)
class Tool:
    verb: str
    accepted: Collection[str]
    prepare: Callable[[str, Mapping[str, Any], Options], Call]

    @property
    def name(self) -> str:
        return VERBS[self.verb].tool

    def definition(self) -> JsonObject:
        arguments = [argument for argument in VERBS[self.verb].arguments if argument.name in self.accepted]
        return {
            "name": self.name,
            "description": VERBS[self.verb].description,
            "source": "media",
            "inputSchema": {
                "type": "object",
                "properties": {argument.name: _schema(argument) for argument in arguments},
                "required": [argument.name for argument in arguments if argument.required],
            },
        }

    async def run(self, args: Mapping[str, Any], **options: Unpack[Options]) -> JsonObject:
        """Make the call. Only cancellation raises: a failure is an answer that the model can read."""
        try:
            call = self.prepare(self.verb, args, options)
            result = await call.run()
        except Exception as error:
            return {"isError": True, "output": str(error)}
        metadata = {"source": "media", "verb": self.verb, "status": result["status"]}
        if "jobId" in result:
            metadata["jobId"] = result["jobId"]
        answer: JsonObject = {"isError": False, "output": call.summary(result), "metadata": metadata}
        if result["files"]:
            answer["parts"] = result["files"]
        return answer


def _schema(argument: Argument) -> JsonObject:
    items = {"items": {"type": "string"}} if argument.type == "array" else {}
    return {"type": argument.type, **items, "description": argument.description}
