"""How an adapter is started: its command line, and the little of our environment that it may see."""

import functools
import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError
from .secrets import Secrets

REFERENCE = (sys.executable, "-P", "-m", "mediaconform.reference.adapter")

# By whole name: a prefix such as NODE_ or GO would also let NODE_AUTH_TOKEN and GOOGLE_API_KEY through.
_ALLOWED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR|TEMP|TMP|XDG_[A-Z]+_(HOME|DIR)|(DY)?LD_LIBRARY_PATH"
    r"|PYTHON(PATH|HOME|UTF8|PYCACHEPREFIX|DONTWRITEBYTECODE)|VIRTUAL_ENV|CONDA_PREFIX|PYENV_(ROOT|VERSION)"
    r"|NODE_PATH|NVM_(DIR|BIN)|VOLTA_HOME|DENO_DIR|BUN_INSTALL|GO(ROOT|PATH|CACHE|MODCACHE|FLAGS|TOOLCHAIN)|CGO_ENABLED"
    r"|JAVA_HOME|CLASSPATH|GRADLE_USER_HOME|(CARGO|RUSTUP|GEM|MIX)_HOME|RUSTUP_TOOLCHAIN|GEM_PATH|DOTNET_ROOT"
    r"|ASDF_(DATA_)?DIR|MISE_DATA_DIR|SDKROOT|DEVELOPER_DIR"
)


@dataclass(frozen=True)
class Launch:
    argv: tuple[str, ...] = REFERENCE
    pass_env: tuple[str, ...] = ()
    silence_seconds: float = 10  # how long it may be silent in a call before it counts as hung
    folder: Path | None = None  # where it runs, if not where we do
    real_time: bool = False  # ask it to use its own timers, and not our clock

    @classmethod
    def of(cls, command: str | None, pass_env: Sequence[str] = (), silence_seconds: float = 10) -> "Launch":
        """`command` is split as a shell would split it, but no shell runs. None is the reference."""
        try:
            argv = REFERENCE if command is None else tuple(shlex.split(command))
        except ValueError as error:
            raise UsageError(f"--adapter {command!r}: {str(error).lower()}. Mend the quoting.") from None
        if not argv:
            raise UsageError("--adapter is empty. Give a command, such as --adapter 'node adapter.js'.")
        return cls(argv, tuple(pass_env), silence_seconds)

    @property
    def command(self) -> str:
        return shlex.join(self.argv)

    @property
    def cwd(self) -> Path:
        return (self.folder or Path()).resolve()

    def environment(self) -> dict[str, str]:
        return {
            name: value
            for name, value in os.environ.items()
            if name in self.pass_env or _ALLOWED.fullmatch(name)
        }

    @functools.cached_property
    def secrets(self) -> Secrets:
        """What --pass-env lets through may be a real key, and so is kept out of all that we show."""
        return Secrets({name: os.environ.get(name, "") for name in self.pass_env})
