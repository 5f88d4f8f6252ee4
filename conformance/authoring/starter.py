"""Writes the adapter that a new port starts from."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError

TEMPLATES = Path(__file__).parent.parent / "templates"
FIRST_CASE = "core/verbs/image"
_GO_MODULE = "module adapter\n\ngo 1.21\n"


@dataclass(frozen=True)
class Language:
    template: str
    runner: tuple[str, ...]

    @property
    def file_name(self) -> str:
        return self.template.removesuffix(".txt")


LANGUAGES = {
    "js": Language("adapter.js", ("node",)),
    "go": Language("adapter.go", ("go", "run")),
    "python": Language("adapter.py.txt", ("python3",)),
}


def write_adapter(name: str, folder: Path) -> list[Path]:
    """The files that were written, the adapter first."""
    language = LANGUAGES[name]
    adapter = folder / language.file_name
    files = {adapter: (TEMPLATES / language.template).read_text(encoding="utf-8")}
    try:
        if name == "go" and not adapter.exists():
            files |= _go_module(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        exists = isinstance(error, FileExistsError)
        problem = (
            "it is already there, and is left as it is" if exists else f"cannot write ({error.strerror})"
        )
        raise UsageError(f"{error.filename or folder}: {problem}. Give another folder.") from None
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


def next_steps(name: str, adapter: Path) -> str:
    path = f"./{adapter}" if str(adapter).startswith("-") else str(adapter)
    run = shlex.join(["mediaconform", "run", "--adapter", shlex.join([*LANGUAGES[name].runner, path])])
    return (
        f"\nRun one case. It fails, and says which function to fill in:\n  {run} -k {FIRST_CASE}\n"
        f"Once that passes, run them all:\n  {run}"
    )
