"""The `image_generate` tool on the command line: for `call`, and for `doctor`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mediaconform import styles as bundled
from mediaconform.reference.assets import ImageTool, Permits
from mediaconform.reference.assets.arguments import ARGUMENTS, ArgumentError
from mediaconform.reference.core import values
from mediaconform.reference.core.host import Host
from mediaconform.reference.engine import load_style

_TYPES = {argument.name: argument.type for argument in ARGUMENTS}


async def call_image_generate(
    raw_args: dict[str, str], out_dir: Path | None, base_url: str | None, host: Host
) -> dict[str, Any]:
    """Whoever types the command chooses the folder, so the permit to write there is inferred."""
    args = {name: _typed(name, text) for name, text in raw_args.items()}
    if out_dir is not None:
        args.setdefault("output_dir", str(out_dir))
    styles = [_moved(style, base_url) for style in map(load_style, bundled.names()) if "assets" in style]
    permits = Permits(**ImageTool(styles, host).check(args)["permits"])
    return await ImageTool(styles, host, permits=permits).run(args)


def image_finding(env: Mapping[str, str]) -> str:
    return "; ".join(map(_worded, ImageTool(host=Host(env=env)).providers()))


def _typed(name: str, text: str) -> Any:
    if _TYPES.get(name) in (None, "string"):
        return text
    try:
        return values.parse(text)
    except (ValueError, RecursionError):
        raise ArgumentError(name, f"must be a JSON {_TYPES[name]}") from None


def _moved(style: dict[str, Any], base_url: str | None) -> dict[str, Any]:
    if base_url is None:
        return style
    data = {key: value for key, value in style["assets"].items() if key != "baseUrlEnv"}
    return style | {"baseUrl": base_url, "assets": data}


def _worded(found: dict[str, Any]) -> str:
    if "url" not in found:
        return f"{found['provider']} " + ("ready" if found["key"] == "not needed" else f"key {found['key']}")
    where = {None: "URL unset", "invalid": "URL invalid"}.get(
        found["url"], f"at {found['url']} (not contacted)"
    )
    return f"{found['provider']} {where}" + (", key set" if found["key"] == "set" else "")
