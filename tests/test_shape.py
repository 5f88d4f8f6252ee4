"""The promises about the code's own shape."""

import ast
import importlib.util
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from harness_kit import ROOT, python_command, run_gate
from layer_kit import KEY, NOWHERE

from mediaconform import reference


def imports(folder):
    """Each file, with each name of ours that it imports."""
    for file in (ROOT / folder).rglob("*.py"):
        package = ".".join(["mediaconform", *file.parent.relative_to(ROOT).parts])
        for node in ast.walk(ast.parse(file.read_bytes())):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{module}.{alias.name}" for alias in node.names]
            for name in names:
                if name.startswith("mediaconform."):
                    yield file.relative_to(ROOT).as_posix(), name.removeprefix("mediaconform.")


def modules_loaded_by(module):
    """The files of ours that importing it loads, in a new process."""
    program = (
        f"import sys, {module}; print(*(name for name in sys.modules if name.startswith('mediaconform.')))"
    )
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("specs", ["specs"]),
        ("styles", ["styles"]),
        ("box", ["box"]),
        ("audit", ["audit", "box", "conformance", "fake_server", "specs"]),
        ("fake_server", ["fake_server", "specs"]),
        ("reference", ["reference", "styles", "specs"]),
        ("reference/core", ["reference.core"]),
        ("conformance", ["conformance", "fake_server", "specs", "styles"]),
        ("conformance/runner", ["conformance", "fake_server", "specs"]),
        ("conformance/judge", ["conformance", "fake_server", "specs"]),
        ("tests/mutation", ["tests.mutation", "conformance", "fake_server", "specs"]),
    ],
)
def test_each_part_imports_only_what_it_may(folder, allowed):
    others = {(file, name) for file, name in imports(folder) if not name.startswith(tuple(allowed))}
    to_lint_a_style = {("conformance/authoring/linting.py", "reference")}

    assert list((ROOT / folder).rglob("*.py"))
    assert {(file, name.partition(".")[0]) for file, name in others} <= to_lint_a_style


def test_the_core_loads_its_own_files_and_no_others():
    loaded = modules_loaded_by("mediaconform.reference.core.engine")
    files = [Path(importlib.util.find_spec(name).origin) for name in loaded]

    assert {file.name for file in files} == {file.name for file in (ROOT / "reference/core").glob("*.py")}


def test_the_reference_never_asks_which_form_an_entry_has():
    sources = [file.read_text("utf-8") for file in (ROOT / "reference").rglob("*.py")]

    assert not re.findall(r"(?:isinstance|type)\(.*(?:Core|Wire)(?:Form|Entry).*", "".join(sources))


def test_the_core_alone_passes_core_and_clock(tmp_path):
    adapter = "mediaconform.reference.adapter.core"

    done, cases = run_gate(tmp_path, "--adapter", python_command("-m", adapter), "--require", "clock")

    assert done.returncode == 0, done.stdout
    assert {case["verdict"] for case in cases.values()} == {"pass", "unsupported"}
    parts = {
        name.split(".")[2]
        for name in modules_loaded_by(adapter)
        if name.startswith("mediaconform.reference.")
    }
    assert parts == {"adapter", "core"}


def test_no_class_of_the_reference_inherits_more_than_one_level():
    modules = pkgutil.walk_packages(reference.__path__, "mediaconform.reference.")
    loaded = [importlib.import_module(each.name) for each in modules if not each.name.endswith("__main__")]
    classes = {each for module in loaded for _, each in inspect.getmembers(module, inspect.isclass)}
    ours = {
        each
        for each in classes
        if each.__module__.startswith("mediaconform.") and not issubclass(each, Exception)
    }

    assert reference.Engine in ours
    assert [each for each in ours if len(ours.intersection(each.__mro__)) > 2] == []


@pytest.mark.parametrize("style", ["a2e", "runway"], ids=["core form", "wire form"])
async def test_a_poll_is_at_most_ten_frames_from_the_verb(style, tmp_path):
    class Polled(Exception):
        pass

    class Provider(httpx.AsyncBaseTransport):
        async def handle_async_request(self, request):
            if request.method == "GET":
                raise Polled
            started = {"id": "j1", "code": 0, "data": [{"_id": "j1"}]}
            return httpx.Response(200, json=started)

    document = reference.load_style(style) | {"baseUrl": NOWHERE}
    document["verbs"]["image"]["poll"]["intervalMs"] = 1
    host = reference.Host(Provider, env={"RUNWAYML_API_SECRET": KEY})
    with pytest.raises(Polled) as polled:
        await reference.create_media(document, host).image("a fox", output_dir=tmp_path)

    frames = [frame.name for frame in polled.traceback[1:]]
    assert (frames[0], frames[-1]) == ("image", "handle_async_request")
    assert len(frames) <= 10, frames


@pytest.mark.parametrize("words", [["--help"], ["inspect", "--help"]])
def test_light_commands_import_no_http_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "mediaconform.cli", *words]

    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "click" in imported
    assert "aiohttp" not in imported
    assert "httpx" not in imported


WITHOUT_UNIX = """
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys("fcntl grp pty pwd resource syslog termios tty uvloop".split()))
from mediaconform import fake_server, reference
for package in fake_server, reference:
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
from layer_kit import served
with fake_server.ThreadedFakeServer() as fake:
    replies = {"id": "j1"}, {"state": "ok", "url": "{server}/fox.png"}
    fake.load({"script": [{"body": reply} for reply in replies]})
    print(served(fake.origins["server"]).generate_blocking("image", {"prompt": "a fox"})["jobId"])
"""


def test_the_library_and_the_fake_server_work_without_the_modules_that_windows_lacks():
    command = [sys.executable, "-c", WITHOUT_UNIX]

    done = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True)

    assert done.stdout == "j1\n", done.stderr


def test_the_reference_passes_the_whole_sweep(tmp_path):
    """The test of the export plays every written case."""
    done, cases = run_gate(tmp_path, "--strict", "-k", "*/sweep")

    assert {case["verdict"] for case in cases.values()} == {"pass"}, done.stdout
    assert done.returncode == 0
