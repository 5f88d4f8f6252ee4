"""Reports made by hand, for the tests of the formats."""

import shlex

from mediaconform.conformance.judge import harms
from mediaconform.conformance.reports.causes import add_causes

AWKWARD = (
    "::error::x </script><img src=x onerror=alert(1)> <!-- | a\\|b ``` ` ]]> &amp; **b** [l](x) @team {{7*7}}"
    "\n::error::y\r##[error]z ##vso[task.x] \x1b[2J\x00\ud800\uffff\u202e"
)


def failure(text="wrong"):
    def exchange(at_ms, method, path):
        sent = {"atMs": at_ms, "origin": "server", "method": method, "path": path, "body": text}
        return sent | {"headers": [["X-Said", text]], "reply": "200", "replyBody": text}

    return {
        "face": "function",
        "call": 0,
        "problems": [
            {"where": "requests[1].path", "message": text, "expected": "/jobs/a%21/x", "actual": "/jobs/a!/x"}
        ],
        "sent": {"args": {"seed": 2**53 + 1}},
        "answer": {text: text},
        "trace": [exchange(0, "POST", "/jobs"), exchange(5000, "GET", "/jobs/a!/x")],
        "elapsedMs": 5000,
        "stderr": text,
    }


def case(id, verdict="pass", requirement="ID-3", text="wrong"):
    needs = list(dict.fromkeys(["core", id.partition("/")[0]]))
    made = {"id": id, "needs": needs, "requirements": [requirement], "verdict": verdict}
    if verdict in ("fail", "error", "known-failure"):
        made |= {"failure": failure(text), "rerun": shlex.join(["mediaconform", "run", "-k", id])}
    return made | ({"reason": text} if verdict == "known-failure" else {})


def port(name, *cases, **more):
    made = {"name": name, "version": "1", "capabilities": ["core"], "cases": list(cases), **more}
    add_causes(made)
    return made


def report(*ports, **more):
    return {"reportVersion": 1, "ports": list(ports), **more}


def two_ports():
    good = [
        case("core/ids/a"),
        case("core/ids/b"),
        case("core/ids/c", requirement="ID-1"),
        case("clock/t/d", requirement="TIME-1"),
    ]
    bad = [
        case("core/ids/a", "fail"),
        case("core/ids/b", "known-failure", text="ticket 12"),
        case("core/ids/c", "error", "ID-1"),
        case("clock/t/d", "unsupported", "TIME-1"),
    ]
    return report(port("good", *good, capabilities=["core", "clock"]), port("bad", *bad))


def awkward():
    """With awkward text in every place that can hold text."""
    cases = [case(AWKWARD, "fail", AWKWARD, AWKWARD) | {"note": "word " * 20 + AWKWARD}]
    cases[0]["failure"]["problems"].append(dict.fromkeys(("where", "message", "expected", "actual"), AWKWARD))
    cases.append(case("core/known", "known-failure", text=AWKWARD))
    stale = [{"id": AWKWARD, "reason": AWKWARD, "why": "passes"}]
    change = {"kind": "newly failing", "port": AWKWARD, "id": AWKWARD, "before": None, "after": "fail"}
    more = {"version": AWKWARD, "selection": AWKWARD, "stale": stale, "capabilities": [AWKWARD]}
    return report(port(AWKWARD, *cases, **more), harnessVersion=AWKWARD, changes=[change])


def large(count):
    """Three ports. One fails every tenth case."""

    def cases(failing):
        for index in range(count):
            verdict = "fail" if failing and index % 10 == 0 else "pass"
            yield case(
                f"{('core', 'clock', 'bytes')[index % 3]}/topic/case_{index}", verdict, f"ID-{index % 50}"
            )

    return report(*(port(name, *cases(name == "go")) for name in ("reference", "js", "go")))


def audit_run(id, harm=None, when="The first start met HTTP 524.", change="Set max_retries=0."):
    made = {"id": id, "needs": ["openai"], "requirements": [], "verdict": "pass"}
    cost, ending = "The program sent 2 starts, and ran up 2 charges.", "It exited with status 0."
    if not harm:
        return made | {"note": f"{when} {ending}"}
    seen = failure("ok") | {"face": "command", "sent": {}, "answer": {"exitStatus": 0, "stdout": "a\nb"}}
    seen["problems"] = [harms.harm(harm, "requests[1]", "starts paid work again")]
    for exchange in seen["trace"]:
        exchange["headers"] = [["Host", "api.openai.com"]]
    timeline = [
        {"atMs": 0, "requests": [1, 1], "text": "start at openai: HTTP 524", "charge": "unknown"},
        {"atMs": 5000, "requests": [2, 2], "text": "start at openai: HTTP 200", "charge": "billed"},
    ]
    return made | {
        "requirements": [harms.HARMS[harm].rule],
        "verdict": "fail",
        "harms": [harm],
        "note": f"{when} {cost} {ending} {change}",
        "failure": seen,
        "story": {
            "when": when,
            "ending": ending,
            "cost": cost,
            "timeline": timeline,
            "advice": {harm: [change]},
        },
        "rerun": shlex.join(["mediaconform", "audit", "-k", id, "--", "python3", "app.py"]),
    }


def program(name, *runs, **more):
    made = {
        "name": name,
        "kind": "audit",
        "command": name,
        "capabilities": ["openai"],
        "cases": list(runs),
        **more,
    }
    add_causes(made)
    return made
