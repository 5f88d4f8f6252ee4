"""From well-formed arguments to what one provider will be asked, by its style's rules. Nothing here does I/O."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.values import JsonObject
from ..wire.selectors import read_selector
from .arguments import BLANKS, DEFAULTS, ArgumentError, as_json
from .providers import Provider, infer
from .sizes import size_params

DEFAULT_TIMEOUT_MS = 180_000
_PLAIN_NAME = re.compile(r"[A-Za-z0-9._-]+")
_RULED = ("model", "quality", "format", "compression", "background", "seed")
_ECHOED = ("model", "prompt", "n", "quality", "format", "background", "provider_options", "timeout_ms")


@dataclass(frozen=True)
class Plan:
    provider: Provider
    args: JsonObject  # every argument, with its default
    params: JsonObject  # the arguments of the style's image verb
    request: JsonObject  # what the manifest records
    warnings: tuple[str, ...]
    insists_on_format: bool


def plan_for(given: Mapping[str, Any], providers: Mapping[str, Provider]) -> Plan:
    provider = providers.get(given.get("provider", "")) or infer(providers.values(), given.get("model"))
    data = provider.data
    args = _resolved(given, data)
    settings = {name: args[name] for name in _RULED if name == "model" or args[name] not in (None, "auto")}
    size = None if args["size"] == "auto" else args["size"]
    warnings = []
    if size and args["aspect_ratio"]:
        warnings.append(f"size_conflict: the size {size} wins over the aspect_ratio {args['aspect_ratio']}")
    if args["format"] == "png" and settings.pop("compression", None) is not None:
        warnings.append("compression_ignored: png takes no compression level")
    settings |= _known_options(args["provider_options"], data.get("options", {}), warnings)

    size_rule = next((rule for rule in data["sizes"] if _is_for(rule, args["model"])), data["sizes"][-1])
    sized = size_params(size_rule, size, args["aspect_ratio"], warnings)
    for rule in data.get("rules", ()):
        _apply(rule, args, settings, warnings)

    request = {"provider": provider.name, "size": size or args["aspect_ratio"] or "auto"}
    request |= {name: args[name] for name in _ECHOED}
    request |= {name: args[name] if name in settings else None for name in ("compression", "seed")}
    params = {"prompt": args["prompt"]} | sized | _as_params(settings, args, provider)
    return Plan(provider, args, params, request, tuple(warnings), "format" in given)


def _resolved(given: Mapping[str, Any], data: JsonObject) -> JsonObject:
    of_provider = {"model": data["defaultModel"], "timeout_ms": data.get("timeoutMs", DEFAULT_TIMEOUT_MS)}
    args: JsonObject = DEFAULTS | of_provider | {"provider_options": {}, "metadata": {}}
    args |= as_json(dict(given))
    args |= {name: args[name].strip(BLANKS) for name in ("prompt", "output_dir")}
    args["format"] = "jpeg" if args["format"] == "jpg" else args["format"]
    if "maxPromptLength" in data and len(args["prompt"]) > data["maxPromptLength"]:
        raise ArgumentError("prompt", f"is over this provider's {data['maxPromptLength']} characters")
    if data.get("plainModelNames") and not _PLAIN_NAME.fullmatch(args["model"]):
        raise ArgumentError("model", "may have only ASCII letters, digits and . _ - for this provider")
    return args


def _known_options(given: JsonObject, known: JsonObject, warnings: list[str]) -> JsonObject:
    for key, value in sorted(given.items()):
        if key not in known:
            warnings.append(f"provider_option_unknown: {key} is not an option here, and was not sent")
        elif not isinstance(value, str) or value not in known[key].get("values", [value]):
            wanted = " or ".join(f'"{each}"' for each in known[key].get("values", ())) or "a string"
            raise ArgumentError("provider_options", f"has {key}, which must be {wanted}")
    return {key: value for key, value in given.items() if key in known}


def _is_for(rule: JsonObject, model: str) -> bool:
    excluded = model.startswith(read_selector(rule.get("unlessModelStarts")))
    fits = model.startswith(rule.get("modelStarts", "")) and model.endswith(rule.get("modelEnds", ""))
    return fits and not excluded


def _apply(rule: JsonObject, args: JsonObject, settings: JsonObject, warnings: list[str]) -> None:
    name = rule["setting"]
    if name not in settings or settings[name] not in rule.get("in", [settings[name]]):
        return
    if not _is_for(rule, args["model"]) or args["n"] < rule.get("minCount", 1):
        return
    if rule["action"] == "refuse":
        argument = name if name in _RULED else "provider_options"
        raise ArgumentError(argument, f"cannot be {settings[name]}: {rule['reason']}")
    warnings.append(f"{rule['warning']}: {rule['reason']}")
    if rule["action"] == "drop":
        del settings[name]
    elif rule["action"] == "replace":
        settings[name] = rule["with"]


def _as_params(settings: JsonObject, args: JsonObject, provider: Provider) -> JsonObject:
    options = provider.data.get("options", {})
    params = {options[name]["param"] if name in options else name: value for name, value in settings.items()}
    if provider.endpoint and "format" not in provider.endpoint.entry.params:
        params.pop("format", None)  # if the bytes then differ, format_mismatch says so
    return params if provider.data.get("oneImagePerRequest") else params | {"n": args["n"]}
