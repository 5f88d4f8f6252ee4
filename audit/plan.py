"""What an audit is to do, settled from its command line or from the [[audit]] tables of the config file."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.gate.plan import Plan, make_plan, settings_in_config
from mediaconform.conformance.runner.launch import Launch
from mediaconform.fake_server.posting import loopback_addresses

# The other settings at the top of the file are for `run`.
_SHARED = ("baseline", "strict", "slow", "pass_env")
_FLAGS = ("to_the_end", "http", "no_sandbox", "strict", "resumes")
_TEXTS = ("mcp", "ready", "trigger", "fails_if")
_MAX_ARGUMENT_BYTES = 60_000  # which a pipe takes at once


@dataclass(frozen=True)
class Audit:
    launch: Launch
    provider: str | None = None
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    slow: bool = False
    strict: bool = False
    deadline: float | None = None  # the program's own, in seconds
    timeout: float | None = None
    jobs: int | None = None
    to_the_end: bool = False
    http: bool = False
    no_sandbox: bool = False
    allow_port: Sequence[int] = ()
    mcp: str | None = None  # the tool to call
    mcp_args: Mapping[str, Any] | None = None
    ready: str | None = None
    trigger: str | None = None
    fails_if: str | None = None
    resumes: bool = False

    def rerun_command(self, id: str) -> str:
        line = ["mediaconform", "audit", *(["--provider", self.provider] if self.provider else []), "-k", id]
        line += [f"--{name.replace('_', '-')}" for name in _FLAGS if getattr(self, name)]
        for flag, seconds in (("--deadline", self.deadline), ("--timeout", self.timeout)):
            line += [flag, f"{seconds:g}"] if seconds else []
        for name in _TEXTS:
            line += [f"--{name.replace('_', '-')}={getattr(self, name)}"] if getattr(self, name) else []
        line += ["--mcp-args", json.dumps(self.mcp_args)] if self.mcp_args else []
        line += [word for port in self.allow_port for word in ("--allow-port", str(port))]
        line += [word for name in self.launch.pass_env for word in ("--pass-env", name)]
        is_elsewhere = self.launch.cwd != Path.cwd()
        return f"cd {shlex.quote(str(self.launch.folder))} && " * is_elsewhere + shlex.join(
            [*line, "--", *self.launch.argv]
        )


def plan_audits(
    words: Sequence[str], given: Mapping[str, Any], formats: Sequence[str]
) -> tuple[Plan, list[Audit]]:
    """`given` has the options that were on the command line. With a command there, no config file is read."""
    if words and "config" in given:
        raise UsageError("--config names the commands to audit. Drop it, or drop the command.")
    config, from_file = settings_in_config(given.get("config"), ignored=bool(words))
    tables = [{"command": shlex.join(words)}] if words else from_file.get("audit", ())
    if not tables:
        raise UsageError(
            "there is nothing to audit. Give a command after --, or add [[audit]] to mediaconform.toml."
        )
    # One file cannot hold the reports of both commands.
    shared = {
        name: from_file[name]
        for name in (*_SHARED, *(() if "port" in from_file else formats))
        if name in from_file
    }
    plan = make_plan(
        {**shared, **{name: value for name, value in given.items() if name != "config"}, "no_config": True},
        formats,
    )
    audits = [_audit({**shared, **table, **given}, config) for table in tables]
    return replace(plan, config=config), audits


def _audit(settings: Mapping[str, Any], config: Path | None) -> Audit:
    launch = Launch.of(settings["command"], settings.get("pass_env", ()))
    known = {name: value for name, value in settings.items() if name in Audit.__dataclass_fields__}
    audit = Audit(replace(launch, folder=config and config.parent), **known)
    if audit.no_sandbox and not audit.provider:
        raise UsageError("--no-sandbox simulates one provider, on loopback. Name it with --provider.")
    if audit.no_sandbox and audit.allow_port:
        raise UsageError("--allow-port opens a port of the box, and --no-sandbox has none. Drop one.")
    _check_subject(audit)
    return audit


def _check_subject(audit: Audit) -> None:
    if bool(audit.ready) != bool(audit.trigger):
        raise UsageError(
            "a server needs both --ready, a URL that it answers, and --trigger, which asks it for media."
        )
    if audit.ready and not loopback_addresses(audit.ready):
        raise UsageError(
            f"--ready {audit.ready} is not a loopback URL, such as http://127.0.0.1:8000/health."
        )
    if sum(map(bool, (audit.mcp, audit.ready, audit.resumes))) > 1:
        raise UsageError(
            "--mcp is for an MCP server, --ready for another server, and --resumes for a command. Give one."
        )
    if audit.mcp_args is not None and not audit.mcp:
        raise UsageError("--mcp-args are the arguments of a tool. Name it with --mcp.")
    if len(json.dumps(audit.mcp_args, default=_refuse_a_date)) > _MAX_ARGUMENT_BYTES:
        raise UsageError(
            f"--mcp-args is over {_MAX_ARGUMENT_BYTES:,} bytes. Give the tool a file's path instead."
        )
    try:
        re.compile(audit.fails_if or "")
    except re.error as error:
        raise UsageError(f"--fails-if is not a regular expression: {error}.") from None


def _refuse_a_date(value: object) -> None:
    raise UsageError(f"mcp-args has {value}, which JSON cannot hold. Put it in quotes.")
