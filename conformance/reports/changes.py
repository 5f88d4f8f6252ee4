"""What changed between two runs."""

from collections.abc import Iterator

from .model import CHANGE_KINDS, FAILING, Change, ChangeKind, PortReport, Report, Verdict


def compare(before: Report, after: Report) -> list[Change]:
    """The worst news comes first."""
    old = {port["name"]: port for port in before["ports"]}
    new = {port["name"]: port for port in after["ports"]}
    if len(old) == len(new) == 1:  # one port on each side is the same port, whatever it is called now
        old = dict(zip(new, old.values(), strict=True))
    changes = [change for name in new | old for change in _of_port(name, old.get(name), new.get(name))]
    return sorted(changes, key=lambda change: CHANGE_KINDS.index(change["kind"]))


def _of_port(name: str, old: PortReport | None, new: PortReport | None) -> Iterator[Change]:
    moved = {
        former: case["id"] for case in (new["cases"] if new else ()) for former in case.get("formerIds", ())
    }
    before, after = {moved.get(id, id): verdict for id, verdict in _verdicts(old).items()}, _verdicts(new)
    for id in after | before:
        was, now = before.get(id), after.get(id)
        if was != now:
            yield {"kind": _kind(was, now), "port": name, "id": id, "before": was, "after": now}


def _verdicts(port: PortReport | None) -> dict[str, Verdict]:
    return {case["id"]: case["verdict"] for case in port["cases"]} if port else {}


def _kind(before: Verdict | None, after: Verdict | None) -> ChangeKind:
    if after in FAILING and before not in FAILING:
        return "newly failing"
    if after is None or (after == "unsupported" and before is not None):
        return "no longer judged"
    if after == "pass" and before in (*FAILING, "warn", "known-failure"):
        return "fixed"
    return "new" if before in (None, "unsupported") else "changed"
