"""A port meets the same trial as a program, on the providers that its styles are for."""

import pytest
from harness_kit import case_json, cli, python_command, run_gate, write_cases
from planted.planting import Change, changes
from toolchains import tool

from mediaconform.conformance.trials.port_sweep import port_sweep
from mediaconform.fake_server.faults import FAULTS
from mediaconform.fake_server.simulation.provider_files import provider_names

START = "const reply = await this.#start(request, deadline);"
AGAIN_AFTER = """const reply = await this.#start(request, deadline).catch((error) => {
  if (!(%s)) throw error;
  return this.#start(request, deadline);
});"""


def adapter_with(folder, file, old, new, capabilities=None):
    change = Change("test", "test", [{"file": file, "old": old, "new": new}], None)
    return f"{tool('node')} {change.plant(folder, capabilities)}"


def harms(cases):
    return {id: case["harms"] for id, case in cases.items() if "harms" in case}


def test_each_kind_of_step_meets_the_whole_catalogue_on_a_real_provider():
    met = {}
    for case in port_sweep().values():
        if case.id.startswith("wire/"):
            for injection in case.simulation.disturbance.injections:
                met.setdefault(case.id.split("/", 2)[2].rpartition("/")[0], set()).add(injection.fault.name)
    anywhere = {name for name, fault in FAULTS.items() if not fault.only_at} - {"trickle"}

    assert {place for place, faults in met.items() if faults >= anywhere} == {
        *("fal_edit/upload", "openai_edit/start", "elevenlabs/start", "replicate/start"),
        *("fal/poll", "fal/result", "runway/download", "runway/cancel"),
    }


def test_a_wire_form_that_starts_again_after_524_pays_twice_on_every_provider(tmp_path):
    again = AGAIN_AFTER % "this.entry.params && error.status === 524"

    _, cases = run_gate(
        tmp_path, "--adapter", adapter_with(tmp_path, "engine/call.js", START, again), "-k", "*/524_once"
    )

    assert set(map(tuple, harms(cases).values())) == {("second-charge",)}
    assert {id.split("/")[2].partition("_")[0] for id in harms(cases)} == set(provider_names())
    assert all(id.startswith("wire/") and "/start/" in id for id in harms(cases))


def test_for_a_port_a_second_start_is_the_harm_even_where_it_is_free(tmp_path):
    adapter = adapter_with(tmp_path, "engine/call.js", START, AGAIN_AFTER % "error.status === 500")

    _, cases = run_gate(tmp_path, "--adapter", adapter, "-k", "wire/sweep/gemini/start/500_once")

    assert list(harms(cases).values()) == [["second-charge"]]


@pytest.mark.parametrize(
    ("capabilities", "found"), [(["core"], []), (["core", "safety", "recovery"], [["runaway"]])]
)
def test_a_port_is_held_to_retry_after_where_its_spec_says_so(tmp_path, capabilities, found):
    [keeps_its_interval] = [
        each for each in changes("right") if each.name == "retries_polls_until_the_deadline"
    ]
    adapter = f"{tool('node')} {keeps_its_interval.plant(tmp_path, capabilities)}"

    _, cases = run_gate(tmp_path, "--adapter", adapter, "-k", "core/sweep/first_poll/429_retry_after_once")

    assert list(harms(cases).values()) == found


def test_a_trial_that_never_met_its_fault_does_not_pass(tmp_path):
    adapter = adapter_with(
        tmp_path, "engine/call.js", START, 'const reply = await Promise.reject(new Error("no"));'
    )

    done, cases = run_gate(tmp_path, "--adapter", adapter, "-k", "core/sweep/start/500_once")

    assert [case["verdict"] for case in cases.values()] == ["warn"]
    assert "Not judged, as the call ended before it met its fault: 1 trial." in done.stdout


def test_the_reference_saves_its_files_on_each_provider(tmp_path):
    done = cli("explain", "wire/sweep/*/job/done", cwd=tmp_path)

    assert (
        done.stdout.count('result {"files": [{') == sum(id.endswith("/job/done") for id in port_sweep()) - 1
    )


def test_a_step_takes_its_usual_faults_and_a_fault_can_be_named(tmp_path):
    _, of_the_step = run_gate(tmp_path, "-k", "core/sweep/later_poll")
    _, named = run_gate(tmp_path, "-k", "core/sweep/later_poll/520_*")

    assert "core/sweep/later_poll/500_once" in of_the_step
    assert set(named) - set(of_the_step) == {
        f"core/sweep/later_poll/520_{span}" for span in ("once", "lasting")
    }
    assert "< 520" in cli("explain", "core/sweep/later_poll/520_once", cwd=tmp_path).stdout


def test_a_result_that_lists_one_url_three_times_is_no_runaway(tmp_path):
    thrice = case_json(
        needs=["download"],
        options={"outputDir": "{dir}"},
        script=[
            {"body": {"id": "j1"}},
            {"body": {"state": "ok", "url": ["{cdn}/a.png"] * 3}},
            {"status": 451},
        ],
        expectRequests=None,
        result=None,
        error={"code": "provider_error"},
    )

    done, _ = run_gate(tmp_path, "--cases", write_cases(tmp_path, thrice))

    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("cited", "patch", "found"),
    [
        ([], {"result": None, "error": "no"}, None),
        (["HARM-3"], {"result": None, "error": "no"}, ["false-success"]),
        (["HARM-3"], {"result": {"status": "other"}}, None),
        ([], {"script": [{"body": {}}], "expectRequests": None}, None),
        (["HARM-4"], {"script": [{"body": {}}], "expectRequests": None}, ["lost-result"]),
    ],
)
def test_a_wrong_answer_is_a_harm_only_where_the_case_says_so(tmp_path, cited, patch, found):
    file = write_cases(tmp_path, case_json(requirements=["ID-3", *cited], **patch))
    adapter = python_command("-m", "mediaconform.reference.adapter.core")

    _, cases = run_gate(tmp_path, "--adapter", adapter, "--cases", file)

    assert [(case["verdict"], case.get("harms")) for case in cases.values()] == [("fail", found)]
