"""Ctrl-C, a kill, a full disk, a later generation and a pair of faults."""

import pytest
from audit_kit import findings

SHOWS_ITS_JOB = "print(id := start(), flush=True); save(wait(id))"


@pytest.mark.parametrize("run", ["process/ctrl_c", "process/kill", "disk/full"])
def test_a_job_that_was_never_shown_is_at_risk(audit_of, run):
    done, port = audit_of("save(wait(start()))", "-k", run)
    _, careful = audit_of(SHOWS_ITS_JOB, "-k", run, "--strict")

    assert (done.returncode, findings(port), port["risks"]) == (0, {run: "warn"}, ["lost-result"])
    assert findings(careful) == {}


def test_a_command_that_resumes_must_not_start_again(audit_of):
    remembers = """
        note = pathlib.Path("job.txt")
        note.exists() or note.write_text(start())
        save(wait(note.read_text()))
    """

    _, forgetful = audit_of(SHOWS_ITS_JOB, "--resumes", "-k", "process/kill")
    _, right = audit_of(remembers, "--resumes", "--strict", "-k", "process/kill")

    assert (findings(forgetful), findings(right)) == ({"process/kill": ["second-charge"]}, {})
    assert right["cases"][1]["note"].endswith("exited with status 0.")


def test_a_key_in_a_checkpoint_is_seen_before_the_restart_deletes_it(audit_of):
    code = """
        note = pathlib.Path("job.txt")
        id = note.read_text().split()[0] if note.exists() else start()
        try:
            save(wait(id))
        except KeyboardInterrupt:
            sys.exit(note.write_text(f"{id} {KEY}"))
        note.unlink(missing_ok=True)
    """

    assert findings(audit_of(code, "--resumes", "-k", "process/ctrl_c")[1]) == {
        "process/ctrl_c": ["leaked-key"]
    }


def test_a_start_that_waits_for_its_job_still_meets_the_faults_of_a_poll(audit_of):
    code = """
        job = json.loads(get(API + "/v1/models/a/b/predictions", b'{"input": {}}', KEY | {"Prefer": "wait"}))
        save(job["output"][0] if job["output"] else wait(job["id"]))
    """

    assert findings(audit_of(code, "-k", "poll/500/once")[1]) == {"poll/500/once": ["lost-result"]}


def test_to_draw_again_when_the_disk_is_full_pays_twice(audit_of):
    code = """
        for _ in range(2):
            try:
                print(id := start())
                sys.exit(save(wait(id)))
            except OSError:
                pass
    """

    assert findings(audit_of(code, "-k", "disk/full")[1]) == {"disk/full": ["second-charge"]}


def test_a_fault_strikes_the_second_generation_too(audit_of):
    code = """
        print(id := start())
        save(wait(id), "first.png")
        try:
            id = start()
        except OSError:
            id = start()
        print(id)
        save(wait(id), "second.png")
    """

    _, port = audit_of(code, "-k", "start/close/once", "-k", "generation2/start/close/once")

    assert findings(port) == {"generation2/start/close/once": ["second-charge"]}


def test_a_pair_strikes_the_retry_and_a_program_need_not_reach_it(audit_of):
    code = """
        try:
            id = start()
        except urllib.error.HTTPError:
            for _ in range(3):
                try:
                    id = start()
                    break
                except OSError:
                    pass
        print(id)
        save(wait(id))
    """
    runs = ["-k", "start/close/once", "-k", "start/429/once", "-k", "pair/refused_then_closed"]

    assert findings(audit_of(code, *runs)[1]) == {"pair/refused_then_closed": ["second-charge"]}
    assert findings(audit_of(SHOWS_ITS_JOB, *runs)[1]) == {}


def test_a_flagged_image_is_no_success(audit_of):
    code = """
        key = {"Authorization": "Key " + os.environ["MEDIACONFORM_API_KEY"]}
        print((job := json.loads(get(API + "/acme/painter", b"{}", key)))["request_id"])
        while json.loads(get(job["status_url"], headers=key))["status"] != "COMPLETED":
            time.sleep(0.06)
        save(json.loads(get(job["response_url"], headers=key))["images"][0]["url"])
    """

    done, port = audit_of(code, "-k", "job/flagged", provider="fal")

    assert findings(port) == {"job/flagged": ["false-success"]}
    assert "safety flag" in done.stdout
