"""Writes the adapter that a new port starts from, and says how to build and run it."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError

TEMPLATES = Path(__file__).parent.parent / "templates"
FIRST_CASE = "core/verbs/image"
_GO_MODULE = "module adapter\n\ngo 1.21\n"


@dataclass(frozen=True)
class Language:
    """In a command, {dir} is the adapter's folder."""

    file_to_fill: str
    adapter: str
    # Not part of `adapter`: a cold build can take longer than an adapter has for its hello.
    build: str | None = None
    setup: str = ""


LANGUAGES = {
    "js": Language("adapter.js", "node {dir}/adapter.js"),
    "go": Language("adapter.go", "{dir}/adapter", build="go -C {dir} build -o adapter"),
    "python": Language("adapter.py", "python3 {dir}/adapter.py"),
    "java": Language(
        "Adapter.java",
        "java --add-opens java.base/java.util=ALL-UNNAMED -cp {dir}/classes:{dir}/lib/* Adapter",
        build="javac -encoding UTF-8 -cp {dir}/'lib/*' -sourcepath {dir} -d {dir}/classes {dir}/Adapter*.java",
        setup="Put Gson 2.10 or later (com.google.code.gson:gson) in lib/, once. With Debian's libgoogle-gson-java:\n"
        "  mkdir -p {dir}/lib && cp /usr/share/java/gson.jar {dir}/lib/\n",
    ),
}


def write_adapter(name: str, folder: Path) -> list[Path]:
    """The files that were written. If one of them is there already, none is."""
    files = {
        folder / template.name.removesuffix(".txt"): template.read_text(encoding="utf-8")
        for template in sorted((TEMPLATES / name).iterdir())
    }
    try:
        for path in files:
            if path.exists() or path.is_symlink():
                raise UsageError(f"{path}: it is already there, and is left as it is. Give another folder.")
        if name == "go":
            files |= _go_module(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise UsageError(
            f"{error.filename or folder}: cannot write ({error.strerror}). Give another folder."
        ) from None
    return list(files)


def _go_module(folder: Path) -> dict[Path, str]:
    if any(folder.glob("*.go")):
        raise UsageError(
            f"{folder}: it has Go files, whose package an adapter would break. "
            f"Give a folder of its own, such as {folder / 'cmd' / 'adapter'}."
        )
    # Inside the port's own module, a second go.mod would keep the adapter from importing the port.
    inside = any((each / "go.mod").exists() for each in (folder, *folder.resolve().parents))
    return {} if inside else {folder / "go.mod": _GO_MODULE}


def next_steps(name: str, folder: Path, written: list[Path]) -> str:
    language = LANGUAGES[name]
    # To the tools, a leading - is an option and a leading @ is a file of options.
    path = f"./{folder}" if str(folder).startswith(("-", "@")) else str(folder)
    place = shlex.quote(path)
    run = shlex.join(["mediaconform", "run", "--adapter", language.adapter.format(dir=place)])
    if language.build:  # on one line with the run, so that a stale build is never judged
        run = f"{language.build.format(dir=place)} && {run}"
    setup = language.setup.format(dir=place)
    if folder / "go.mod" in written:
        # A workspace needs no network, and takes the port's own Go version, requirements and checksums.
        setup = (
            "To import a port that is on this disk, give the absolute path of its module, once:\n"
            f"  go -C {place} work init . PATH\n"
        )
    return (
        f"\n{setup}Run one case. It says which function of {language.file_to_fill} to fill in:\n"
        f"  {run} -k {FIRST_CASE}\n"
        f"Once that passes, run them all:\n  {run}"
    )
