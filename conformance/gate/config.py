"""Reads mediaconform.toml."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from mediaconform.specs import own_specs, schema
from mediaconform.specs.capabilities import NEEDS, unknown_capability
from mediaconform.specs.documents import DocumentError

MAX_BYTES = 2**20

_PATH_KEYS = ("baseline", "json", "junit", "markdown", "html", "badge")


def read_config(file: Path) -> dict[str, Any]:
    """The settings under the names of `run`'s parameters, with paths that work from the current folder.

    The specs that it names are added to the bundled ones.
    """
    settings = _parse(file)
    if not settings:  # as a failed copy leaves it. The reference would pass in the port's place
        raise DocumentError(
            file, (), "it has no setting", "Add a [[port]] with its adapter, or delete the file"
        )
    try:
        schema.check("config", settings, file)
    except DocumentError as error:
        raise DocumentError(file, error.location, error.problem, _next_step(error)) from None
    settings.pop("version", None)
    for folder in settings.pop("specs", ()):
        own_specs.add(file.parent / folder)
    _check_capabilities(settings, file)
    settings |= {key: file.parent / settings[key] for key in _PATH_KEYS if key in settings}
    settings["cases"] = [file.parent / path for path in settings.get("cases", ())]
    settings["audit"] = [_with_underscores(table) for table in settings.get("audit", ())]
    for table in settings["audit"]:
        if table.get("provider", "").endswith(".json"):
            table["provider"] = str((file.parent / table["provider"]).absolute())
    return _with_underscores(settings)


def _with_underscores(table: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def _check_capabilities(settings: dict[str, Any], file: Path) -> None:
    ports = [(("port", index), port) for index, port in enumerate(settings.get("port", ()))]
    for location, table in (((), settings), *ports):
        for index, name in enumerate(table.get("require", ())):
            if name not in NEEDS:
                raise DocumentError(file, (*location, "require", index), *unknown_capability(name))


def _next_step(error: DocumentError) -> str:
    """In TOML's terms, with the ways in which its tables trip people up."""
    settings = json.loads((schema.FOLDER / "config.schema.json").read_bytes())["properties"]
    match error.location:
        case ("adapter" | "adapters",):
            return 'Write adapter = "COMMAND" under a line [[port]], at the end of the file'
        case ("port" | "audit" as table,):
            return f"Write [[{table}]], with two brackets"
        case ("port" | "audit" as table, _, key) if (
            key in settings.keys() - settings[table]["items"]["properties"]
        ):
            return f"Move it above the first [[{table}]], since TOML puts all that follows into that table"
    return error.next_step.replace("JSON object", "table").replace("JSON ", "TOML ")


def _parse(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise DocumentError(file, (), "it is over 1 MiB", "Check the path")
        text = data.decode("utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise DocumentError(file, (), f"cannot read it ({error.strerror})", "Check the path") from None
    except UnicodeDecodeError:
        raise DocumentError(file, (), "it is not UTF-8", "Save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        if twice := re.match(r"Cannot overwrite a value \(at (?:line (\d+)|end)", str(error)):
            line = text.split("\n")[int(twice[1] or 0) - 1]  # tomllib gives the line, and not the key
            problem = f'the key "{line.partition("=")[0].strip()}" is there twice: {error}'
            raise DocumentError(file, (), problem, "Keep one of them") from None
        raise DocumentError(file, (), f"it is not TOML: {error}", "Mend the syntax there") from None
