"""Reads an adapter's lines as protocol messages, and its hello as a port's identity."""

import difflib
from dataclasses import dataclass
from typing import Any

from mediaconform.specs import schema
from mediaconform.specs.capabilities import NEEDS
from mediaconform.specs.documents import DocumentError

from ..judge.matching import parse_json
from .process import AdapterFault, AdapterProcess

HELLO_SECONDS = 60  # `go run` and the like compile first


@dataclass(frozen=True)
class Identity:
    name: str
    version: str
    capabilities: tuple[str, ...]

    @property
    def has_clock(self) -> bool:
        return "clock" in self.capabilities


def read_message(line: bytes) -> dict[str, Any]:
    message = parse_json(line)
    shown = repr(line[:200].decode(errors="replace"))
    if not isinstance(message, dict):
        raise AdapterFault(f"wrote a line that is not a JSON object to stdout (logs go to stderr): {shown}")
    # Languages without optional fields write the unused one of these two as null.
    for key in ("error", "result"):
        if message.get(key, True) is None and {"error", "result"} <= message.keys():
            del message[key]
    try:
        # A lone surrogate in a message is the port's mistake to be judged on, and the validator rejects it.
        checked = message if b"\\ud" not in line.lower() else parse_json(line.replace(b"\\u", b"\\/"))
        schema.check("protocol#fromAdapter", checked)
    except DocumentError as error:
        raise AdapterFault(f"broke the protocol {error} It wrote: {shown}") from None
    return message


async def read_hello(process: AdapterProcess) -> Identity:
    message = read_message(await process.receive(HELLO_SECONDS))
    if message["type"] != "hello":
        raise AdapterFault(f'answered hello with "{message["type"]}"')
    declared = tuple(dict.fromkeys(message["capabilities"]))
    if not declared:
        raise AdapterFault('declares no capability, at $.capabilities. Declare at least "core"')
    for index, name in enumerate(declared):
        if name not in NEEDS:
            known = ", ".join(difflib.get_close_matches(name, NEEDS, 1) or NEEDS)
            raise AdapterFault(
                f"declares the unknown capability {name!r}, at $.capabilities[{index}]. Use: {known}"
            )
        if missing := [needed for needed in NEEDS[name] if needed not in declared]:
            problem = f"declares {name!r} without {' and '.join(missing)}, at $.capabilities[{index}]"
            raise AdapterFault(f"{problem}. Declare what it needs, or drop it")
    return Identity(message["name"], message.get("version", ""), declared)
