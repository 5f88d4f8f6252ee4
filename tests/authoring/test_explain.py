import os

from harness_kit import REAL_TIME_REFERENCE, case_json, cli, python_command, write_cases

from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.specs.requirements import requirements

# It sends a job id as it is, and gives its name with markup and an escape code.
CARELESS_PORT = """
import json, sys, httpx
for message in map(json.loads, sys.stdin):
    answer = {"type": "hello", "protocol": 1, "name": "[red]careless\\x1b[2J", "capabilities": ["core"]}
    if message["type"] == "run":
        with httpx.Client(base_url=message["styles"][0]["baseUrl"], headers={"X-Key": message["env"]["KEY"]}) as http:
            job = http.post("/jobs", json={"seed": 1, "text": "a fox"}, headers={"User-Agent": "mine"}).json()
            http.get("/jobs/" + job["id"])
        answer = {"type": "result", "id": message["id"], "error": {"message": "gave up"}}
    print(json.dumps(answer), flush=True)
"""
SLASH_IN_ID = [{"body": {"id": "a/b"}}, {"body": {"state": "ok", "url": "{cdn}/a.png"}}]


def explain(folder, *words):
    done = cli("explain", *words, cwd=folder, env={**os.environ, "COLUMNS": "400"})
    assert done.returncode == 0, done.stderr
    return done.stdout


def careless(folder):
    (folder / "careless.py").write_text(CARELESS_PORT)
    return "--adapter", python_command("careless.py")


def table(text):
    """For each label, the text under each port. A label ends in ≠ where they differ."""
    found = {}
    for block in text[text.index("┌") : text.index("└")].split("├"):
        lines = [line.split("│")[1:-1] for line in block.splitlines() if "│" in line]
        label, *cells = (" ".join(" ".join(column).split()) for column in zip(*lines, strict=True))
        found[label.removesuffix(" differs")] = cells
    return found


def test_a_requirement_shows_its_rule_and_runs_each_of_its_cases(tmp_path):
    ids = [case.id for case in load_cases() if "ID-4" in case.requirements]

    shown = explain(tmp_path, "id-4")

    assert requirements()["ID-4"].text in shown
    assert ids
    assert all(f"\n{id}\n" in shown for id in ids)
    assert shown.count("│ pass") == len(ids)


def test_a_draft_shows_where_ports_differ(tmp_path):
    file = write_cases(tmp_path, case_json(script=SLASH_IN_ID, result=None, expectRequests=None))

    rows = table(explain(tmp_path, "job", "--cases", file, *careless(tmp_path)))

    assert rows["verdict"] == ["draft: not judged"] * 2
    assert "request 1" in rows, "the order of keys and a library's own headers are no difference"
    assert [cell.split()[2] for cell in rows["request 2 ≠"]] == ["{server}/jobs/a%2Fb", "{server}/jobs/a/b"]
    assert rows["answer ≠"][1] == 'error "gave up"'


def test_ports_that_agree_have_no_difference_whatever_their_clocks(tmp_path):
    rows = table(explain(tmp_path, write_cases(tmp_path, case_json()), "--adapter", REAL_TIME_REFERENCE))

    assert list(rows) == ["", "verdict", "request 1", "request 2", "answer", "progress", "tool answer"]


def test_a_failure_shows_its_problems_and_a_ports_text_stays_text(tmp_path):
    shown = explain(tmp_path, write_cases(tmp_path, case_json()), *careless(tmp_path))

    rows = table(shown)
    assert rows["verdict ≠"] == ["pass", "fail"]
    assert "should have a result" in rows["problems ≠"][1]
    assert rows[""][1] == "[red]careless\\x1b[2J"
    assert "\x1b" not in shown


def test_a_port_without_the_capability_is_unsupported(tmp_path):
    file = write_cases(tmp_path, case_json(needs=["clock"]))

    assert table(explain(tmp_path, file, *careless(tmp_path)))["verdict ≠"] == ["pass", "unsupported"]


def test_a_slow_case_runs_only_when_asked(tmp_path):
    file = write_cases(tmp_path, case_json(slow=True))

    assert "Add --slow" in explain(tmp_path, file)
    assert table(explain(tmp_path, file, "--slow"))["verdict"] == ["pass"]


def test_a_rule_of_the_harness_has_no_case(tmp_path):
    assert "rule of the harness" in explain(tmp_path, "CASE-2")


def test_an_unknown_name_gets_a_suggestion(tmp_path):
    done = cli("explain", "REDIR6", cwd=tmp_path)

    assert done.returncode == 2
    assert "REDIR-6" in done.stderr
