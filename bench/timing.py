"""What a whole process costs."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Trial:
    """A command, and how to tell from what it prints that it did the whole job."""

    command: Command
    finished_codes: Sequence[int]
    is_complete: Callable[[Path], bool]


def execute(command: Command, codes: Sequence[int], output: str | Path = os.devnull) -> tuple[int, Cost]:
    """Runs a command to its end, and stops the benchmark unless it exits with one of `codes`."""
    with open(output, "wb") as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        code = process.returncode = os.waitstatus_to_exitcode(status)
        if code not in codes:
            stderr.seek(0)
            sys.exit(f"{command[0]} exited with {code}\n{stderr.read(4096).decode(errors='replace')}".rstrip())
    return code, Cost(wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MIB)


def rehearse(trial: Trial) -> int:
    """An untimed run, which must do the whole job. Gives its exit code."""
    with tempfile.NamedTemporaryFile() as report:
        code, _ = execute(trial.command, trial.finished_codes, report.name)
        if not trial.is_complete(Path(report.name)):
            sys.exit(f"the report of `{' '.join(map(str, trial.command))}` is not complete")
    return code


def measure(trials: Sequence[Trial], runs: int) -> list[Cost]:
    """The trials take turns, so that a slow spell of the machine falls on them all."""
    codes = [rehearse(trial) for trial in trials]
    rounds = [[execute(it.command, [code])[1] for it, code in zip(trials, codes, strict=True)] for _ in range(runs)]
    return [
        Cost(
            min(cost.wall_seconds for cost in costs),
            statistics.median(cost.cpu_seconds for cost in costs),
            statistics.median(cost.peak_mib for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def least_peak_mib() -> float:
    """A process starts with its parent's peak, so a figure down at this is only an upper bound."""
    return execute(["true"], [0])[1].peak_mib
