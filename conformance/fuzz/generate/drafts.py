"""Whole cases, but for their expectations."""

import copy
from collections.abc import Collection

from mediaconform.specs.capabilities import with_needs

from ...casefile.case import JsonObject
from . import byte_ops, calls, flaws, inputs, styles, wire_calls, wire_entries
from .picking import Picker

GENERATED = ("core", "clock", "bytes", "safety", "recovery", "download", "wire")


def draft(pick: Picker, capabilities: Collection[str]) -> JsonObject:
    """A case needs only what it uses, so a shrunk one needs as little as it can."""
    subjects = [_talk] * 7 + [_short_talks] * 2 + [_tools, _refused_styles]
    subjects += [_bytes] * 3 * ("bytes" in capabilities)
    subjects += [_saving] * 6 * ("download" in capabilities)
    subjects += [_on_the_wire] * 8 * ("wire" in capabilities)
    subject = pick.one(subjects)
    for name, share in (("clock", 0.85), ("safety", 0.75), ("recovery", 0.5)):
        # The waits that are drawn for `recovery` would take minutes in real time.
        names = [name, "clock"] if name == "recovery" else [name]
        if all(each in capabilities for each in names) and pick.chance(share):
            pick.needs.update(with_needs(names))
    drawn = subject(pick)
    rules = list(dict.fromkeys(reversed(pick.rules))) or ["VERB-1"]
    return {"requirements": rules, "needs": list(with_needs(pick.needs)), **drawn}


def _talk(pick: Picker, *, saves: bool = False) -> JsonObject:
    calm = 0.25 if saves else 1
    main = pick.part(lambda: styles.provider(pick, calm=calm, saves=saves))
    files: JsonObject = {}

    def call() -> JsonObject:
        return calls.call(pick, main, files, calm=calm, saves=saves)

    made = pick.some(0.45, 3, call, "ARG-8", least=1)
    draft = {"styles": styles.with_neighbours(pick, main), "calls": made, "files": files}
    if pick.chance(0.02, "RESP-6"):
        draft["down"] = ["server"]
    elif (
        pick.has("download")
        and pick.has("clock")
        and not pick.has("recovery")
        and pick.chance(0.02, "FETCH-4")
    ):
        draft["down"] = ["cdn"] if "Location" not in str([each["script"] for each in made]) else []
    generating = [each for each in made if each["op"] == "generate"]
    has_tool = generating and not any("providerOptions" in each["options"] for each in generating)
    return draft | {"faces": ["tool" if has_tool and pick.chance(0.3, "TOOL-4") else "function"]}


def _short_talks(pick: Picker) -> JsonObject:
    main = pick.part(lambda: styles.provider(pick))
    if pick.has("safety") and pick.chance(0.6, "REDACT-1"):
        main.style.setdefault("auth", {"env": ["AUTH"]})
        main.style.setdefault("headers", {})["X-Second"] = "k=${KEY}"
    made = pick.some(0.95, 12, lambda: calls.short_call(pick, main), least=1)
    return {"styles": [main.style], "calls": made, "faces": ["function"]}


def _saving(pick: Picker) -> JsonObject:
    pick.needs.update(with_needs(["download"]))
    pick.about("SAVE-3")
    return _talk(pick, saves=True)


def _on_the_wire(pick: Picker) -> JsonObject:
    pick.needs.update(with_needs(["wire"]))
    pick.about("WIRE-1")
    style = pick.part(lambda: wire_entries.style(pick))
    made = pick.some(
        0.6, 4, lambda: wire_calls.call(pick, style["verbs"][wire_entries.VERB]), "ARG-8", least=1
    )
    return {"styles": [style], "calls": made, "faces": ["tool" if pick.chance(0.2, "OUT-8") else "function"]}


def _tools(pick: Picker) -> JsonObject:
    pick.about("TOOL-1 TOOL-2 TOOL-3")
    main = pick.part(lambda: styles.provider(pick))
    for verb in pick.some(0.7, 4, lambda: pick.one(list(styles.VERBS))):
        main.style["verbs"].setdefault(verb, styles.plain_entry(pick, verb))
    listed = styles.with_neighbours(pick, main)
    made: list[JsonObject] = [{"op": "tools"}]
    missing = [verb for verb in styles.VERBS if not any(verb in style["verbs"] for style in listed)]
    if pick.chance(0.5, "ROUTE-3"):
        made.append({"verb": pick.one([*missing, "constructor", "Image"]), "args": {"prompt": "x"}})
    return {"styles": listed, "calls": made, "faces": ["function"]}


def _refused_styles(pick: Picker) -> JsonObject:
    """There are many flaws, and a refusal costs little. So each later call brings a style of its own."""
    main = pick.part(lambda: styles.provider(pick, calm=0.25))
    call = {"verb": main.verb, "args": inputs.arguments(pick, main), "env": inputs.environment(pick, main)}

    def refused() -> JsonObject:
        spoilt = copy.deepcopy(main)
        names = {"invalid_style": flaws.spoil(pick, spoilt)}
        return call | {"styleError": True, "_names": names, "input": {"styles": [spoilt.style]}}

    made = pick.some(0.97, 24 if pick.has("safety") else 1, refused, least=1)
    return {**made[0].pop("input"), "calls": made, "faces": ["function"]}


def _bytes(pick: Picker) -> JsonObject:
    """These calls cost little, so a case has many."""
    pick.needs = {"core", "bytes"}
    return {"calls": pick.some(0.96, 24, lambda: byte_ops.call(pick), least=1)}
