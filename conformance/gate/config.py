"""Reads mediaconform.toml."""

import json
import tomllib
from pathlib import Path
from typing import Any

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

MAX_BYTES = 2**20

_PATH_KEYS = ("baseline", "json", "junit", "markdown", "html")


def read_config(file: Path) -> dict[str, Any]:
    """The settings under the names of `run`'s parameters, with paths that work from the current folder."""
    settings = _parse(file)
    try:
        schema.check("config", settings, file)
    except DocumentError as error:
        if len(error.location) == 3 and error.location[0] == "port" and _is_setting(error.location[2]):
            next_step = "Move it above the first [[port]], since TOML puts all that follows into that table"
            raise DocumentError(file, error.location, "this is not a port's setting", next_step) from None
        next_step = error.next_step.replace("JSON object", "table").replace("JSON ", "TOML ")
        next_step = "Write [[port]], with two brackets" if error.location == ("port",) else next_step
        raise DocumentError(file, error.location, error.problem, next_step) from None
    settings.pop("version", None)
    settings |= {key: file.parent / settings[key] for key in _PATH_KEYS if key in settings}
    settings["cases"] = [file.parent / path for path in settings.get("cases", ())]
    return {key.replace("-", "_"): value for key, value in settings.items()}


def _is_setting(key: object) -> bool:
    return key in json.loads((schema.FOLDER / "config.schema.json").read_bytes())["properties"]


def _parse(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise DocumentError(file, (), "it is over 1 MiB", "Check the path")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise DocumentError(file, (), f"cannot read it ({error.strerror})", "Check the path") from None
    except UnicodeDecodeError:
        raise DocumentError(file, (), "it is not UTF-8", "Save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise DocumentError(file, (), f"it is not TOML: {error}", "Mend the syntax there") from None
