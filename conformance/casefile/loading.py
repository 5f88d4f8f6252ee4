"""Finds case files, and turns each into cases."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mediaconform.specs import own_specs, schema
from mediaconform.specs.capabilities import NEEDS, unknown_capability, with_needs
from mediaconform.specs.documents import DocumentError, Location, read_document
from mediaconform.specs.requirements import requirements

from ..errors import UsageError
from . import checks
from .case import BUNDLED, TOOL_NAMES, Case, Face, JsonObject
from .limits import check_sizes
from .selecting import is_named_by
from .sharing import Definitions, bundled_style, merge_patch

EXPORT_MARK = ("_writtenBy", "mediaconform export")

_INHERITED = ("op", "verb", "args", "env", "options", "script", "routes")
_OF_THE_CASE = (
    *("name", "formerIds", "note", "requirements", "needs", "source", "style", "styles", "stylePatch"),
    *("faces", "files", "down", "slow", "realTime", "calls"),
)


def load_cases(paths: Sequence[Path] = (), *, draft: bool = False) -> list[Case]:
    """The cases in these files and folders, or else those of every spec. A draft may lack its outcome."""
    if not (cases := _load(_files(paths or suite_folders()), draft)):
        raise UsageError(f"{', '.join(map(str, paths))}: at $.cases: there is no case. Add one.")
    return cases


def load_with_sweep(
    paths: Sequence[Path] = (), *, draft: bool = False, patterns: Sequence[str] = ()
) -> list[Case]:
    """What a port is judged on. The sweep is in no file, and comes with the bundled cases.

    Given the `patterns` that will choose among them, it may leave out files that have no match.
    """
    if patterns and not paths and (cases := _load_likely(patterns, draft)):
        return cases
    has_bundled = not paths or BUNDLED.resolve() in map(Path.resolve, paths)
    return [*load_cases(paths, draft=draft), *(_sweep().values() if has_bundled else ())]


def suite_folders() -> list[Path]:
    own = (folder / "cases" for folder in own_specs.folders())
    return [BUNDLED, *filter(Path.is_dir, own)]


def _sweep() -> Mapping[str, Case]:
    from ..trials.port_sweep import port_sweep  # late, since a run of one rule needs none of it

    return port_sweep()


def _load_likely(patterns: Sequence[str], draft: bool) -> list[Case]:
    """Most runs by hand are of one rule or one case, and reading every file would take longer than they do."""
    if not all(
        pattern in requirements() or re.fullmatch(r"[\w-]+(/[\w-]+)+", pattern) for pattern in patterns
    ):
        return []
    files = [
        (file, prefix)
        for file, prefix in _files(suite_folders())
        if any(_may_have(file, prefix, pattern) for pattern in patterns)
    ]
    cases = [
        *_load(files, draft),
        *(_sweep().values() if any("/" in pattern for pattern in patterns) else ()),
    ]
    return cases if all(is_named_by(cases, pattern) for pattern in patterns) else []


def _may_have(file: Path, prefix: str, pattern: str) -> bool:
    by_id = f"{pattern}/".startswith(f"{prefix}/") or prefix.startswith(f"{pattern}/")
    return by_id or not file.is_relative_to(BUNDLED) or f'"{pattern}'.encode() in file.read_bytes()


def _load(files: Sequence[tuple[Path, str]], draft: bool) -> list[Case]:
    cases: dict[str, Case] = {}
    for file, prefix in files:
        for index, case in enumerate(cases_in(read_document(file), file, prefix, draft=draft)):
            if case.id in cases:
                problem = f'the case "{case.id}" is already in {cases[case.id].file}'
                raise DocumentError(file, ("cases", index, "name"), problem, "Rename one of them")
            cases[case.id] = case
    return list(cases.values())


def _files(paths: Sequence[Path]) -> list[tuple[Path, str]]:
    """Each case file once, with the prefix of its ids."""
    suites = [folder.resolve() for folder in suite_folders()]
    found = {}
    for path in paths:
        files = sorted([*path.rglob("*.cases.json"), *path.glob("cases.json")]) if path.is_dir() else [path]
        if not files:
            raise UsageError(
                f"{path}: this folder has no *.cases.json file. Check the path given to --cases."
            )
        for file in files:
            real = file.resolve()
            suite = next(filter(real.is_relative_to, suites), None)
            name = (
                real.relative_to(suite) if suite else file.relative_to(path if path.is_dir() else path.parent)
            )
            found[real] = file, name.as_posix().removesuffix(".json").removesuffix(".cases")
    return list(found.values())


def cases_in(document: Any, file: Path, prefix: str, *, draft: bool = False) -> Iterator[Case]:
    """The cases of a parsed file. `file` is only named in errors."""
    if isinstance(document, dict) and isinstance(written := document.pop("definitions", {}), dict):
        if '"$use"' in json.dumps(document):
            document = Definitions(file, written).expand(document, ())
    elif isinstance(document, dict):
        raise DocumentError(file, ("definitions",), "it has the wrong type", "Use a JSON object")
    schema.check("cases", document, file)
    sound_styles: set[str] = set()  # most cases share theirs, which is then checked once
    is_an_export = document.get(EXPORT_MARK[0]) == EXPORT_MARK[1]  # its names are whole ids
    for index, entry in enumerate(document["cases"]):
        id, name = f"{prefix}/{entry['name']}", entry["name"]
        if is_an_export and "/sweep/" in name and name in _sweep():  # a trial is pinned by its id
            case = replace(_sweep()[name], file=file, slow=entry.get("slow", False))
        else:
            case = _case(entry, document, file, id, ("cases", index), draft, sound_styles)
        yield replace(case, id=name, former_ids=(*case.former_ids, id)) if is_an_export else case


def _case(
    entry: JsonObject,
    shared: JsonObject,
    file: Path,
    id: str,
    location: Location,
    draft: bool,
    sound_styles: set[str],
) -> Case:
    check_sizes([entry, shared.get("style"), shared.get("env")], file, location)
    needs = _needs(entry, shared, file, location)
    calls = []
    for below, call in _calls(entry, shared, file, location):
        if "download" in needs:
            call["options"] = {"allowPrivateOrigins": ["{cdn}"], **call.get("options", {})}
        checks.check_call(call, file, below, downloads="download" in needs, draft=draft)
        calls.append(call)
    checks.check_files(entry.get("files", {}), file, (*location, "files"))
    styles = []
    for below, style in _styles(entry, shared, file, location):
        may_be_invalid = any(map(_expects_invalid_style, calls))
        if (text := json.dumps(style)) not in sound_styles:
            checks.check_style(style, file, below, may_be_invalid=may_be_invalid)
        if not may_be_invalid:
            sound_styles.add(text)
        styles.append(style)
    if not styles and "styles" not in entry and any(call["op"] in ("generate", "tools") for call in calls):
        raise DocumentError(file, location, '"style" is missing', "Add it to the case, or to the file")
    return Case(
        id=id,
        file=file,
        needs=needs,
        requirements=tuple(entry.get("requirements", ())),
        styles=styles,
        calls=calls,
        faces=_faces(entry, calls, file, location),
        files=entry.get("files", {}),
        down=tuple(entry.get("down", ())),
        slow=entry.get("slow", False),
        real_time=entry.get("realTime", False),
        note=entry.get("note", ""),
        source=entry.get("source", ""),
        former_ids=tuple(entry.get("formerIds", ())),
    )


def _needs(entry: JsonObject, shared: JsonObject, file: Path, location: Location) -> tuple[str, ...]:
    names = entry.get("needs") or shared.get("needs", ["core"])
    for index, name in enumerate(names):
        if name not in NEEDS:
            where = (*location, "needs", index) if "needs" in entry else ("needs", index)
            raise DocumentError(file, where, *unknown_capability(name))
    return with_needs(names)


def _calls(
    entry: JsonObject, shared: JsonObject, file: Path, location: Location
) -> Iterator[tuple[Location, JsonObject]]:
    own = {key: value for key, value in entry.items() if key not in _OF_THE_CASE and key[:1] != "_"}
    base = {"op": "generate", "env": shared.get("env", {}), **own}
    if "calls" not in entry:
        yield location, base
        return
    for key in own:
        if key not in _INHERITED:
            problem = "beside calls, this would never be checked"
            raise DocumentError(file, (*location, key), problem, "Move it into one of the calls")
    for index, call in enumerate(entry["calls"]):
        yield (*location, "calls", index), base | call


def _styles(
    entry: JsonObject, shared: JsonObject, file: Path, location: Location
) -> list[tuple[Location, Any]]:
    found: list[tuple[Location, Any]]
    if "style" in entry and "styles" in entry:
        raise DocumentError(file, location, "it has both style and styles", "Keep one of them")
    if "styles" in entry:
        found = [((*location, "styles", index), style) for index, style in enumerate(entry["styles"])]
    elif "style" in entry:
        found = [((*location, "style"), entry["style"])]
    else:
        found = [(("style",), shared["style"])] if "style" in shared else []
    cited = entry.get("requirements", ())
    found = [
        (at, bundled_style(each, cited, file, at) if isinstance(each, str) else each) for at, each in found
    ]
    if found and "stylePatch" in entry:
        found[0] = (*location, "stylePatch"), merge_patch(found[0][1], entry["stylePatch"])
    return found


def _expects_invalid_style(call: JsonObject) -> bool:
    error = call.get("error")
    return bool(call.get("styleError") or (isinstance(error, dict) and error.get("code") == "invalid_style"))


def _faces(entry: JsonObject, calls: list[JsonObject], file: Path, location: Location) -> tuple[Face, ...]:
    generating = [call for call in calls if call["op"] == "generate"]
    has_tool_face = generating and not any(
        call.get("styleError")
        or "providerOptions" in call.get("options", {})
        or call["verb"] not in TOOL_NAMES
        for call in generating
    )
    faces = tuple(entry.get("faces", ("function", "tool") if has_tool_face else ("function",)))
    if "tool" in faces and not has_tool_face:
        raise DocumentError(file, (*location, "faces"), "no tool can make these calls", 'Remove "tool"')
    return faces
