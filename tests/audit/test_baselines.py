"""A baseline hides nothing in an audit."""

import json
import shutil
from pathlib import Path

import pytest
from audit_kit import audit, findings

STORED = Path(__file__).parents[1] / "stored/version-1"
APP = ["--", "python3", "app.py"]
OPTIONS = ["-k", "start/close/once", "--baseline", "known.json"]


@pytest.fixture
def folder(tmp_path):
    shutil.copy(STORED / "app.py", tmp_path)
    return tmp_path


def entries(folder):
    return json.loads((folder / "known.json").read_bytes())["ports"]["python3 app.py"]


def test_a_run_goes_on_past_a_listed_harm_and_finds_the_next(folder):
    audit(folder, *OPTIONS, "--update-baseline", *APP, provider="openai")
    known, _ = audit(folder, *OPTIONS, *APP, provider="openai")
    (folder / "prints_its_key").touch()

    done, port = audit(folder, *OPTIONS, *APP, provider="openai")

    assert (known.returncode, done.returncode) == (0, 1)
    assert findings(port) == {"start/close/once": ["second-charge", "leaked-key"]}


def test_an_entry_belongs_to_its_provider(folder):
    audit(folder, *OPTIONS, "--update-baseline", *APP, provider="openai")

    elsewhere, _ = audit(folder, *OPTIONS, *APP, provider="xai")
    audit(folder, "-k", "no-fault", "--baseline", "known.json", "--update-baseline", *APP, provider="xai")

    assert (elsewhere.returncode, list(entries(folder))) == (1, ["openai:start/close/once"])


def test_an_entry_for_a_fault_that_is_gone_or_passes_is_stale(folder):
    listed = dict.fromkeys(["openai:upload/500/once", "openai:no-fault", "openai:start/520/once"], "why")
    (folder / "known.json").write_text(
        json.dumps({"baselineVersion": 1, "ports": {"python3 app.py": listed}})
    )

    done, port = audit(folder, "-k", "no-fault", "--baseline", "known.json", *APP, provider="openai")

    assert (done.returncode, [entry["id"] for entry in port["stale"]]) == (1, list(listed)[:2])


def test_a_baseline_of_version_1_excuses_its_harms_and_gains_its_provider(folder):
    shutil.copy(STORED / "audit-baseline.json", folder / "known.json")
    options = [*OPTIONS, "-k", "start/500/once"]
    before = entries(folder)

    done, port = audit(folder, *options, *APP, provider="openai")
    audit(folder, "-k", "no-fault", "--baseline", "known.json", "--update-baseline", *APP, provider="xai")
    assert entries(folder) == before
    audit(folder, *options, "--update-baseline", *APP, provider="openai")

    assert (done.returncode, [case["verdict"] for case in port["cases"]]) == (
        0,
        ["pass", *["known-failure"] * 2],
    )
    assert entries(folder) == {f"openai:{id}": entry for id, entry in before.items()}
