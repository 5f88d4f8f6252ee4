"""What a run has done so far: its calls, their files and their cost. No I/O."""

import json
import math
from dataclasses import dataclass, field

from ..core.values import JsonObject, is_number

_MAX_COST = 1e300  # so that no sum overflows


@dataclass
class RunRecord:
    calls: list[JsonObject] = field(default_factory=list)
    files: list[JsonObject] = field(default_factory=list)
    ledger: list[JsonObject] = field(default_factory=list)

    def add(self, name: str, call_id: str, args: JsonObject | None, answer: JsonObject) -> str:
        """Record a tool's answer, and return what the model is told of it."""
        source = {"from": name, "callId": call_id}
        parts = answer.get("parts") or []
        self.files += [{**part, **source} for part in parts if part.get("type") != "text"]
        if is_number(cost := answer.get("cost_usd")) and 0 <= (cost or 0) <= _MAX_COST:
            self.ledger.append({**source, "costUsd": cost})
        output = answer.get("output")
        if not isinstance(output, str):
            shown = {key: value for key, value in answer.items() if key != "parts"}
            output = json.dumps(shown, ensure_ascii=False, default=str)
        call = {"name": name, "args": args, "output": output, "isError": answer.get("isError") is True}
        call["metadata"] = answer.get("metadata") or {}
        self.calls.append(call | {"parts": parts} if parts else call)
        return output

    def to_json(self) -> JsonObject:
        total = math.fsum(entry["costUsd"] for entry in self.ledger)
        return {"files": self.files, "toolCalls": self.calls, "ledger": self.ledger, "costUsd": total}
