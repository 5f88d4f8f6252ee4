"""The promises about the code's own shape."""

import ast
import importlib.util
import subprocess
import sys

import pytest
from harness_kit import ROOT, run_gate


def imports(folder):
    for file in (ROOT / folder).rglob("*.py"):
        package = ".".join(["mediaconform", *file.parent.relative_to(ROOT).parts])
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("reference/core", ["reference.core", "reference.transport"]),
        ("reference", ["reference", "styles", "specs"]),
        ("fake_server", ["fake_server", "specs"]),
        ("conformance/runner", ["conformance", "fake_server", "specs"]),
        ("conformance/judge", ["conformance", "fake_server", "specs"]),
        ("specs", ["specs"]),
    ],
)
def test_each_part_imports_only_what_it_may(folder, allowed):
    ours = {
        name.removeprefix("mediaconform.") for name in imports(folder) if name.startswith("mediaconform.")
    }

    assert ours
    assert {name for name in ours if not name.startswith(tuple(allowed))} == set()


def test_the_core_can_be_read_in_one_sitting():
    assert sum(len(file.read_bytes().splitlines()) for file in (ROOT / "reference/core").glob("*.py")) < 1000


@pytest.mark.parametrize("words", [["--help"], ["inspect", "--help"]])
def test_light_commands_import_no_http_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "mediaconform.cli", *words]

    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "click" in imported
    assert "aiohttp" not in imported
    assert "httpx" not in imported


def test_the_reference_passes_every_bundled_case(tmp_path):
    done, cases = run_gate(tmp_path)

    assert {case["verdict"] for case in cases.values()} == {"pass"}, done.stdout
    assert done.returncode == 0
