"""`init` writes files, and never harms those that are there. test_templates.py runs what it writes."""

import pytest
from harness_kit import cli

FILES = {
    "js": "adapter.js",
    "go": "adapter_clock.go",
    "python": "adapter_protocol.py",
    "java": "Adapter.java",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_there_is_kept(name, tmp_path):
    (tmp_path / FILES[name]).write_text("mine")

    done = cli("init", name, cwd=tmp_path)

    assert done.returncode == 2
    assert "already there" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(FILES[name], "mine")]


def test_go_gets_a_module_only_outside_one(tmp_path):
    cli("init", "go", "alone", cwd=tmp_path)
    cli("init", "go", "alone/cmd/adapter", cwd=tmp_path)

    assert list(tmp_path.rglob("go.mod")) == [tmp_path / "alone/go.mod"]
    assert (tmp_path / "alone/cmd/adapter/adapter.go").exists()


def test_go_does_not_break_the_package_in_its_folder(tmp_path):
    (tmp_path / "media.go").write_text("package media\n")

    done = cli("init", "go", cwd=tmp_path)

    assert done.returncode == 2
    assert "cmd/adapter" in done.stderr
    assert not (tmp_path / "adapter.go").exists()


def test_a_folder_that_cannot_be_made_is_a_usage_error(tmp_path):
    (tmp_path / "file").write_text("")

    done = cli("init", "js", "file/below", cwd=tmp_path)

    assert done.returncode == 2
    assert "file/below: cannot write" in done.stderr
