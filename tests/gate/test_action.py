import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest
from gate.kit import A_SHOULD, ADAPTER, TOY
from harness_kit import ROOT, python_command
from toolchains import need_a_box, tool

ACTION = (ROOT / "action.yml").read_text()
STEPS = ACTION.partition("  steps:\n")[2]
SCRIPTS = [textwrap.dedent(text) for text in re.findall(r"run: \|\n((?: {8}.*\n|\n)+)", STEPS)]
INPUTS = re.findall(r"^  ([\w-]+):$", ACTION.partition("\ninputs:")[2].partition("\noutputs:")[0], re.M)
WORKFLOWS = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)


def actionlint(folder, workflow):
    (folder / ".git").mkdir(parents=True)
    (folder / ".github/workflows").mkdir(parents=True)
    (folder / ".github/workflows/example.yml").write_text(workflow.replace("OWNER/mediaconform@REF", "./"))
    shutil.copy(ROOT / "action.yml", folder)
    return subprocess.run([tool("actionlint")], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=["plain", "sharded"])
def test_actionlint_accepts_the_guides_workflows(tmp_path, workflow):
    done = actionlint(tmp_path, workflow)

    assert done.returncode == 0, done.stdout + done.stderr


def test_actionlint_really_reads_the_action(tmp_path):
    done = actionlint(tmp_path, WORKFLOWS[1].replace("baseline:", "baselime:"))

    assert 'input "baselime" is not defined in action "mediaconform"' in done.stdout


def test_actionlint_accepts_the_actions_own_steps(tmp_path):
    """It does not look into a composite action's steps, so they are given to it as a job."""
    inputs = "".join(f"      {name}: {{type: string}}\n" for name in INPUTS)
    job = "jobs:\n  steps_of_the_action:\n    runs-on: ubuntu-latest\n    steps:\n" + STEPS

    done = actionlint(tmp_path, "on:\n  workflow_call:\n    inputs:\n" + inputs + job)

    assert done.returncode == 0, done.stdout + done.stderr


def test_no_value_is_pasted_into_a_script():
    assert len(SCRIPTS) == STEPS.count("run:") == 3
    assert not any("${{" in script for script in SCRIPTS)


def judge(team, python=sys.executable, **inputs):
    """Run the action's last script as a runner would. Returns the process, and the folder of reports."""
    temp = team.folder.parent / "runner temp"
    if not temp.exists():
        temp.mkdir()
        (temp / "mediaconform").symlink_to(Path(sys.executable).parent.parent)
    passed = re.findall(r"(INPUT_\w+): \$\{\{ inputs\.(\w+) }}", STEPS)
    env = {variable: inputs.get(name, "") for variable, name in passed} | {"RUNNER_TEMP": str(temp)}
    env |= {"PYTHON": str(python)}
    env |= {"GITHUB_OUTPUT": str(temp / "output"), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", SCRIPTS[-1]]
    done = subprocess.run(command, cwd=team.folder, env=os.environ | env, capture_output=True, text=True)
    return done, Path((temp / "output").read_text().splitlines()[-1].removeprefix("reports="))


def test_a_failing_port_fails_the_step_and_still_gets_its_reports(team):
    team.port("it's $(touch oops).json", name="second", fails=["a"])
    adapters = f"{ADAPTER}\r\n\r\n{python_command(TOY, 'it' + chr(39) + 's $(touch oops).json')}\n"

    done, reports = judge(team, adapter=adapters, cases="t.cases.json", require="core, clock")

    assert done.returncode == 1
    assert "second 1 (core): 3 passed, 1 failed" in done.stdout
    assert "not declared: clock" in done.stdout
    assert {file.name for file in reports.iterdir()} == {
        "report.json",
        "junit.xml",
        "summary.md",
        "report.html",
    }
    assert "2 of 2 ports fail the gate" in (reports.parent / "summary").read_text()
    assert not (team.folder / "oops").exists()


def test_the_merge_passes_only_once_it_has_every_shard(team):
    team.port(fails=["a"])
    team.excuse(a="known")
    statuses = []
    for number in 1, 2:
        done, reports = judge(
            team, adapter=ADAPTER, cases="t.cases.json", baseline="known.json", shard=f"{number}/2"
        )
        shutil.copytree(reports, team.folder / f"shards/mediaconform-shard-{number}")
        statuses += [done.returncode, judge(team, merge="shards")[0].returncode]

    assert statuses == [0, 1, 0, 0]


def test_with_no_input_the_config_file_says_it_all(team):
    config = f'cases = ["t.cases.json"]\n[[port]]\nadapter = {json.dumps(ADAPTER)}'
    (team.folder / "mediaconform.toml").write_text(config)

    done, _ = judge(team)

    assert done.returncode == 0
    assert "toy 1 (core): 4 passed" in done.stdout


@pytest.mark.parametrize("config", [None, 'cases = ["t.cases.json"]'])
def test_the_reference_is_not_judged_in_a_forgotten_ports_place(team, config):
    if config:
        (team.folder / "mediaconform.toml").write_text(config)

    done, _ = judge(team)

    assert done.returncode == 2
    assert "no port to judge" in done.stdout + done.stderr


def test_a_config_that_only_mentions_an_adapter_names_no_port(team):
    (team.folder / "mediaconform.toml").write_text('html = "reports/adapter.html"')

    assert judge(team)[0].returncode == 2


def test_a_merge_can_require_a_capability(team):
    _, reports = judge(team, adapter=ADAPTER, cases="t.cases.json")
    shutil.copytree(reports, team.folder / "shards")

    assert [judge(team, merge="shards", require=name)[0].returncode for name in ("core", "clock")] == [0, 1]


def test_strict_and_exclude_reach_the_run(team):
    team.cases("a", b={"requirements": [A_SHOULD]})
    team.port(fails=["b"])
    inputs = [{}, {"strict": "true"}, {"strict": "true", "exclude": "t/b"}, {"strict": "yes"}]

    runs = [judge(team, adapter=ADAPTER, cases="t.cases.json", **each)[0] for each in inputs]

    assert [done.returncode for done in runs] == [0, 1, 0, 2]


@pytest.mark.skipif(
    not sysconfig.get_config_var("Py_ENABLE_SHARED"), reason="this Python has no library to lose"
)
def test_a_python_that_cannot_find_its_library_is_told_where_it_is(team, tmp_path):
    """As in a container job. This copy of Python asks for a library that is only in its own `lib`."""
    library, interpreter = sysconfig.get_config_var("INSTSONAME"), Path(sys.executable).read_bytes()
    if library.encode() not in interpreter:
        pytest.skip("this Python is linked statically")
    moved, renamed = tmp_path / "moved", library.replace("python", "pythoX")
    python, command = moved / "bin/python", team.folder.parent / "runner temp/mediaconform/bin/mediaconform"
    for folder in python.parent, moved / "lib", command.parent:
        folder.mkdir(parents=True)
    python.write_bytes(interpreter.replace(library.encode(), renamed.encode()))
    (moved / "lib" / renamed).symlink_to(Path(sysconfig.get_config_var("LIBDIR"), library))
    start = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    command.write_text(f"#!{python}\n{start}\nfrom mediaconform.cli import main; main()\n")
    for program in python, command:
        program.chmod(0o755)

    done, _ = judge(team, python, adapter=ADAPTER, cases="t.cases.json")

    assert renamed in subprocess.run([python, "-V"], capture_output=True, text=True).stderr
    assert "toy 1 (core): 4 passed" in done.stdout, done.stderr


def test_an_audit_that_is_false_is_a_run_and_one_with_an_open_quote_is_refused(team):
    assert "no port" in judge(team, audit="false")[0].stderr.lower()
    assert "Check its quotes" in judge(team, audit="python3 'my app.py")[0].stdout


@pytest.mark.parametrize(
    "inputs", [{"audit": "python3 'my app.py'", "provider": "openai"}, {"audit": "true"}]
)
def test_it_runs_an_audit(team, inputs):
    need_a_box()
    shutil.copy(ROOT / "tests/stored/version-1/app.py", team.folder / "my app.py")
    (team.folder / "mediaconform.toml").write_text(
        """[[audit]]\ncommand = "python3 'my app.py'"\nprovider = "openai"\n"""
    )

    done, reports = judge(team, exclude="job\nstart/[0-4]*\nstart/*/lasting\nstart/stall", **inputs)

    assert done.returncode == 1, done.stderr
    assert "python3 'my app.py' pays twice" in (reports / "summary.md").read_text()
