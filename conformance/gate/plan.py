"""What a run is to do, settled from its command line and its config file."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mediaconform.specs.capabilities import NEEDS, unknown_capability, with_needs

from ..errors import UsageError
from ..runner.launch import REFERENCE, Launch
from .shards import Shard

CONFIG_NAME = "mediaconform.toml"


@dataclass(frozen=True)
class Entrant:
    """A port to judge, and the capabilities that it must declare."""

    launch: Launch
    required: tuple[str, ...] = ()

    @property
    def command(self) -> str | None:
        return None if self.launch.argv == REFERENCE else self.launch.command


@dataclass(frozen=True)
class Plan:
    entrants: Sequence[Entrant]
    cases: Sequence[Path] = ()
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    capabilities: Sequence[str] = ()
    strict: bool = False
    jobs: int | None = None
    slow: bool = False
    shard: Shard | None = None
    fail_fast: bool = False
    last_failed: bool = False
    baseline: Path | None = None
    update_baseline: bool = False
    reason: str | None = None
    outputs: Mapping[str, Path] = field(default_factory=dict)  # by format
    config: Path | None = None
    config_cases: Sequence[Path] = ()
    rerun_words: Sequence[str] = ()  # the part of the command line that a rerun must repeat

    @property
    def names_a_port(self) -> bool:
        return any(entrant.command for entrant in self.entrants)

    @property
    def selection(self) -> str:
        return selection_of(self.select, self.capabilities, self.exclude)

    def rerun_command(self, entrant: Entrant, case_id: str) -> str:
        adapter = ["--adapter", entrant.command] if entrant.command else []
        return shlex.join(["mediaconform", "run", *adapter, *self.rerun_words, "-k", case_id])


def selection_of(select: Sequence[str], capabilities: Sequence[str], exclude: Sequence[str]) -> str:
    """The options that narrow the cases."""
    options = {"-k": select, "--capability": capabilities, "--exclude": exclude}
    return shlex.join(
        word for option, values in options.items() for each in values for word in (option, each)
    )


def make_plan(given: Mapping[str, Any], formats: Sequence[str]) -> Plan:
    """`given` has the options that were on the command line. Each replaces its setting in the file."""
    config, from_file = settings_in_config(given.get("config"), ignored="no_config" in given)
    check_capabilities([*given.get("require", ()), *given.get("capability", ())])
    settings = {**from_file, **given}
    names_reports = any(name in from_file for name in formats)
    with_reports = given if given.get("no_reports") else settings
    plan = Plan(
        entrants=_entrants(settings, config),
        cases=settings.get("cases", ()),
        select=settings.get("select", ()),
        exclude=settings.get("exclude", ()),
        capabilities=given.get("capability", ()),
        strict=settings.get("strict", False),
        jobs=int(settings["jobs"]) if "jobs" in settings else None,
        slow=settings.get("slow", False),
        shard=Shard.parse(given["shard"]) if "shard" in given else None,
        fail_fast=settings.get("fail_fast", False),
        last_failed=given.get("last_failed", False),
        baseline=settings.get("baseline"),
        update_baseline=given.get("update_baseline", False),
        reason=given.get("reason"),
        outputs={name: with_reports[name] for name in formats if name in with_reports},
        config=config,
        config_cases=from_file.get("cases", ()),
        rerun_words=[*_rerun_words(given), *(["--no-reports"] if names_reports else [])],
    )
    if given.get("need_port") and not plan.names_a_port:
        raise UsageError("there is no port to judge. Give --adapter, or a config file with a [[port]].")
    if plan.update_baseline and not plan.baseline:
        raise UsageError("--update-baseline has no file to write. Add --baseline known-failures.json.")
    if plan.reason is not None and not (plan.update_baseline and plan.reason.strip()):
        raise UsageError("--reason is the text for new entries. Give it some, and add --update-baseline.")
    if plan.shard and plan.last_failed:
        raise UsageError("--shard with --last-failed would merge into a whole that has holes. Drop one.")
    return plan


def check_capabilities(names: Sequence[str]) -> None:
    for name in names:
        if name not in NEEDS:
            raise UsageError("{}. {}.".format(*unknown_capability(name)))


def settings_in_config(named: Path | None, *, ignored: bool) -> tuple[Path | None, dict[str, Any]]:
    if named and ignored:
        raise UsageError("--config and --no-config contradict each other. Drop one.")
    file = None if ignored else named or find_config()
    if file is None:
        return None, {}
    from .config import read_config

    return file, read_config(file)


def find_config() -> Path | None:
    """The nearest one, in this folder or above it."""
    candidates = (Path(*[".."] * up, CONFIG_NAME) for up in range(len(Path.cwd().parents) + 1))
    return next(filter(os.path.lexists, candidates), None)


def _entrants(settings: Mapping[str, Any], config: Path | None) -> list[Entrant]:
    """An --adapter that is also in the file keeps its folder and its requirements from there."""

    def entrant(command: str | None, required: Sequence[str] = (), folder: Path | None = None) -> Entrant:
        launch = Launch.of(command, settings.get("pass_env", ()), settings.get("timeout", 10))
        launch = replace(launch, folder=folder, real_time=settings.get("real_time", False))
        needed = with_needs([*settings.get("require", ()), *required])
        return Entrant(launch, tuple(name for name in needed if name != "clock" or not launch.real_time))

    listed = [
        entrant(port["adapter"], port.get("require", ()), config.parent)
        for port in settings.get("port", ())
        if config
    ]
    by_command = {each.command: each for each in listed}
    named = [by_command.get(each.command, each) for each in map(entrant, settings.get("adapter", ()))]
    return named or listed or [entrant(None)]


def _rerun_words(given: Mapping[str, Any]) -> list[str]:
    words = [
        f"--{name.replace('_', '-')}"
        for name in ("no_config", "slow", "strict", "real_time")
        if given.get(name)
    ]
    for name in ("config", "cases", "pass_env", "timeout"):
        value = given.get(name, ())
        for each in value if isinstance(value, tuple) else [value]:
            words += [f"--{name.replace('_', '-')}", str(each)]
    return words
