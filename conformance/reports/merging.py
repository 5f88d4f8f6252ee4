"""Joins the reports of shards and of ports into one, which shows what is missing from it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mediaconform.specs import own_specs

from ..errors import UsageError
from .causes import add_causes
from .model import REPORT_VERSION, PortReport, Report, unique_name

_Part = tuple[Path, PortReport]


def merge(reports: Mapping[Path, Report]) -> Report:
    """Ports with the same name, version and capabilities are parts of one."""
    groups: dict[object, list[_Part]] = {}
    for file, report in reports.items():
        own_specs.add_rules_from_json(report.get("rules", ()))
        for port in report["ports"]:
            identity = port["name"], port.get("version", ""), frozenset(port["capabilities"])
            groups.setdefault(identity, []).append((file, port))
    ports: list[PortReport] = []
    for parts in groups.values():
        port = _joined(parts)
        port["name"] = unique_name(port["name"], [earlier["name"] for earlier in ports])
        add_causes(port)
        ports.append(port)
    merged: Report = {"reportVersion": REPORT_VERSION, "ports": ports}
    if rules := own_specs.rules_as_json():
        merged["rules"] = rules
    if versions := {report["harnessVersion"] for report in reports.values() if "harnessVersion" in report}:
        merged["harnessVersion"] = ", ".join(sorted(versions))
    # A report with no port is a run that stopped before any had said hello.
    merged["interrupted"] = any(each.get("interrupted") or not each["ports"] for each in reports.values())
    return merged


def _joined(parts: Sequence[_Part]) -> PortReport:
    _refuse_misfits(parts)
    ports = [port for _, port in parts]
    joined = ports[0].copy()
    if len(ports) > 1:
        cases = (case for port in ports for case in port["cases"])
        joined["cases"] = sorted(cases, key=lambda case: case["id"])
    if durations := [port["durationMs"] for port in ports if "durationMs" in port]:
        joined["durationMs"] = sum(durations)
    if unfinished := sum(port.get("unfinished", 0) for port in ports):
        joined["unfinished"] = unfinished
    if stale := {entry["id"]: entry for port in ports for entry in port.get("stale", ())}:
        joined["stale"] = list(stale.values())
    if missing := [name for port in ports for name in port.get("missingCapabilities", ())]:
        joined["missingCapabilities"] = list(dict.fromkeys(missing))
    if notes := [note for port in ports for note in port.get("notes", ())]:
        joined["notes"] = list(dict.fromkeys(notes))
    if selections := [port["selection"] for port in ports if "selection" in port]:
        joined["selection"] = " ".join(dict.fromkeys(selections))
    if "shards" in joined:
        shards = joined["shards"] = joined["shards"].copy()
        shards["numbers"] = sorted({number for port in ports for number in port["shards"]["numbers"]})
        shards["merged"] = True
    return joined


def _refuse_misfits(parts: Sequence[_Part]) -> None:
    first_file, first = parts[0]
    found_in: dict[str, Path] = {}
    for file, port in parts:
        if _deal(port) != _deal(first):
            raise UsageError(
                f"{first_file} and {file} are not shards of one run of {port['name']}: their cases or their "
                "numbers of shards differ. Run each shard with the same version, --cases, -k and TOTAL."
            )
        for case in port["cases"]:
            if case["id"] in found_in:
                raise UsageError(
                    f"{port['name']} has a verdict on {case['id']} in {found_in[case['id']]} and again in {file}. "
                    "Leave one out; or, to compare two runs, give the older one to --since."
                )
            found_in[case["id"]] = file


def _deal(port: PortReport) -> tuple[int, str] | None:
    return (port["shards"]["count"], port["shards"]["digest"]) if "shards" in port else None
