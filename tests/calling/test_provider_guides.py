"""The examples of docs/providers.md and docs/library.md run as they are written."""

import json
import re
import subprocess
import sys

from harness_kit import ROOT

from mediaconform import styles
from mediaconform.cli.calling.choosing import verbs_of
from mediaconform.cli.calling.keys import keys_of
from mediaconform.reference import load_style

PROVIDERS, LIBRARY = (
    (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("providers.md", "library.md")
)


def joined_blocks(page, language):
    return "\n".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page))


def test_the_guide_adds_a_provider_with_a_json_file_alone(user):
    done = subprocess.run(
        ["sh", "-e", "-c", joined_blocks(PROVIDERS, "sh")], cwd=user.folder, env=user.env, timeout=300
    )

    assert done.returncode == 0
    assert len(list(user.folder.glob("videos/*.mp4"))) == 1
    start, poll, _ = json.loads((user.folder / "together.cases.json").read_text())["cases"][0][
        "expectRequests"
    ]
    assert start["body"] == {"model": "some/model", "prompt": "a fox", "seconds": "5"}
    assert (start["path"], poll["path"]) == ("/v2/videos", "/v2/videos/v1")


def test_the_table_lists_each_bundled_style_with_its_verbs_and_keys():
    rows = {
        row[0]: row[1:] for row in re.findall(r"(?m)^\| \[(\w+)\]\(.*?\) \| (.*?) \| (.*?) \|$", PROVIDERS)
    }

    assert list(rows) == styles.names()
    for name, (verbs, variables) in rows.items():
        keys = keys_of(load_style(name), {})
        assert verbs.split(", ") == verbs_of(load_style(name))
        assert " or ".join(re.findall(r"`(\w+)`", variables)) == "".join(keys.missing + keys.optional)


def test_the_librarys_examples_run(tmp_path):
    subprocess.run(
        [sys.executable, "-c", joined_blocks(LIBRARY, "python")], cwd=tmp_path, check=True, timeout=120
    )

    assert len(list(tmp_path.glob("art/*.png"))) == 1
