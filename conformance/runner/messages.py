"""Reads an adapter's lines as protocol messages."""

from dataclasses import dataclass
from typing import Any

from mediaconform.specs import schema
from mediaconform.specs.capabilities import NEEDS, unknown_capability
from mediaconform.specs.documents import DocumentError

from ..judge.evidence import Answer
from ..judge.matching import parse_json
from .process import AdapterFault, AdapterProcess
from .watchdog import Watchdog

HELLO_SECONDS = 60  # `go run` and the like compile first


@dataclass(frozen=True)
class Hello:
    name: str
    version: str
    capabilities: tuple[str, ...]

    @property
    def has_clock(self) -> bool:
        return "clock" in self.capabilities


@dataclass(frozen=True)
class Result:
    id: str
    answer: Answer


@dataclass(frozen=True)
class Sleep:
    id: str
    ms: float


@dataclass(frozen=True)
class Ack:
    id: str


@dataclass(frozen=True)
class Event:
    id: str
    event: dict[str, Any]


Message = Hello | Result | Sleep | Ack | Event


def read_message(line: bytes, process: AdapterProcess) -> Message:
    written = _checked(line, process)
    match written["type"]:
        case "hello":
            name, version = map(process.secrets.hide, (written["name"], written.get("version", "")))
            return Hello(name, version, tuple(dict.fromkeys(map(str, written["capabilities"]))))
        case "sleep":
            return Sleep(written["id"], written["ms"])
        case "ack":
            return Ack(written["id"])
        case "event":
            return Event(written["id"], written["event"])
    answer = Answer(written.get("result"), written.get("error"), written.get("progress") or [])
    return Result(written["id"], answer)


def _checked(line: bytes, process: AdapterProcess) -> dict[str, Any]:
    written = parse_json(line)
    if not isinstance(written, dict):
        problem = "wrote a line that is not a JSON object to stdout (logs go to stderr)"
        raise AdapterFault(f"{problem}: {process.quoted(line)}")
    # Languages without optional fields write the unused one of these two as null.
    for key in ("error", "result"):
        if written.get(key, True) is None and {"error", "result"} <= written.keys():
            del written[key]
    try:
        # A lone surrogate in a message is the port's mistake to be judged on, and the validator rejects it.
        checked = written if b"\\ud" not in line.lower() else parse_json(line.replace(b"\\u", b"\\/"))
        schema.check("protocol#fromAdapter", checked)
    except DocumentError as error:
        # The validator quotes the start of a value, which may be the start of a secret.
        fault = "." if process.secrets.hide_bytes(line) != line else f" {error}"
        raise AdapterFault(f"broke the protocol{fault} It wrote: {process.quoted(line)}") from None
    return written


async def read_hello(process: AdapterProcess) -> Hello:
    with Watchdog(process, HELLO_SECONDS, HELLO_SECONDS):
        hello = read_message(await process.receive(), process)
    if not isinstance(hello, Hello):
        raise AdapterFault(f'answered hello with "{type(hello).__name__.lower()}"')
    if not hello.capabilities:
        raise AdapterFault('declares no capability, at $.capabilities. Declare at least "core"')
    for index, name in enumerate(hello.capabilities):
        if name not in NEEDS:
            problem = f"declares the unknown capability {process.secrets.hide(name)!r}"
            raise AdapterFault(f"{problem}, at $.capabilities[{index}]. {unknown_capability(name)[1]}")
        if missing := [needed for needed in NEEDS[name] if needed not in hello.capabilities]:
            problem = f"declares {name!r} without {' and '.join(missing)}, at $.capabilities[{index}]"
            raise AdapterFault(f"{problem}. Declare what it needs, or drop it")
    return hello
