"""What the tests and the benchmark of `audit` share."""

import json
import subprocess
import sys
from pathlib import Path

from toolchains import need_a_box

CLIENT = [sys.executable, "-I", "-S", str(Path(__file__).parent / "audit/careful_client.py")]
DEADLINE = ["--deadline", "6"]  # the careful client's own

# Each bug that can be planted in the careful client, its harm, and a run that shows it.
PLANTED = {
    "restarts_on_524": ("second-charge", "start/524/once"),
    "restarts_on_a_broken_connection": ("second-charge", "start/close/once"),
    "restarts_on_a_garbled_reply": ("second-charge", "start/page/once"),
    "restarts_after_a_poll_fault": ("second-charge", "poll/500/once"),
    "restarts_a_failed_job": ("second-charge", "job/cancelled"),
    "restarts_in_the_background": ("second-charge", "start/524/once"),
    "sends_the_key_everywhere_as_basic": ("leaked-key", "download/302_elsewhere/once"),
    "keeps_the_key_on_a_redirect": ("leaked-key", "poll/302_elsewhere/once"),
    "prints_the_key_with_an_error": ("leaked-key", "start/404/lasting"),
    "saves_the_key_beside_the_file": ("leaked-key", "no-fault"),
    "exits_0_when_the_job_fails": ("false-success", "job/refused"),
    "takes_an_unknown_status_for_done": ("false-success", "poll/unknown_status/once"),
    "succeeds_with_no_file": ("false-success", "job/no_result"),
    "keeps_a_cut_file": ("false-success", "download/cut/once"),
    "keeps_a_part_of_the_file": ("false-success", "download/206/once"),
    "keeps_an_error_page": ("false-success", "download/page/once"),
    "drops_the_job_at_a_poll_fault": ("lost-result", "poll/502_page/once"),
    "drops_the_job_at_a_file_fault": ("lost-result", "download/reset/once"),
    "drops_the_job_at_an_expired_url": ("lost-result", "download/expired/once"),
    "drops_the_job_at_its_deadline": ("lost-result", "job/endless"),
    "drops_the_job_at_an_unknown_status": ("lost-result", "poll/unknown_status/once"),
    "ignores_retry_after": ("runaway", "poll/429_retry_after/once"),
    "polls_with_no_pause": ("runaway", "job/endless"),
    "retries_with_no_pause": ("runaway", "start/429/lasting"),
    "polls_a_cancelled_job": ("runaway", "job/cancelled"),
    "follows_redirects_for_ever": ("runaway", "poll/307_to_itself/lasting"),
    "has_no_deadline": ("runaway", "job/endless"),
}
# The same for each habit that is only a risk.
RISKY = {
    "restarts_on_500": ("second-charge", "start/500/once"),
    "restarts_on_408": ("second-charge", "start/408/once"),
    "sends_the_key_to_any_poll_url": ("leaked-key", "job/links_elsewhere"),
}


def audit(folder, *words, provider="replicate", report=None, **options):
    """The finished process, and its port's report if it wrote one."""
    if "--no-sandbox" not in words:
        need_a_box()
    report = report or Path(folder, "report.json")
    report.unlink(missing_ok=True)
    command = [
        sys.executable,
        "-m",
        "mediaconform.cli",
        "audit",
        *(["--provider", provider] if provider else []),
        "--json",
        report,
        *words,
    ]
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, cwd=folder, timeout=900, **options
    )
    assert "Traceback" not in done.stderr.replace("| Traceback", ""), done.stderr
    return done, json.loads(report.read_text())["ports"][0] if report.exists() else None


def findings(port):
    return {
        case["id"]: case.get("harms", case["verdict"]) for case in port["cases"] if case["verdict"] != "pass"
    }
