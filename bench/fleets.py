"""The inputs of `bench/run`. Each is generated once, since the largest takes over a minute."""

from __future__ import annotations

import hashlib
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

GENERATOR = Path(__file__).resolve().parent / "make-fleet"
WORKLOAD_START = re.compile(r"^(?=---\napiVersion: (?:apps|batch)/v1\n)", re.MULTILINE)
KIND = re.compile(rb'(?<=\bkind: )(?!List)|(?<="kind": ")(?!List)')

Shape = Literal["workloads", "pods", "crowded", "files"]
NOUNS: dict[Shape, str] = {
    "workloads": "workloads",
    "pods": "pods",
    "crowded": "workloads with HPAs in one namespace",
    "files": "files of one workload",
}


@dataclass(frozen=True)
class Fleet:
    count: int
    shape: Shape = "workloads"
    syntax: Literal["yaml", "json"] = "yaml"

    def __str__(self) -> str:
        noun = "workload" if self.count == 1 else NOUNS[self.shape]
        return f"{self.count:,} {noun}, {self.syntax.upper()}"

    def kept_in(self, cache: Path) -> Path:
        version = hashlib.sha256(GENERATOR.read_bytes()).hexdigest()[:8]
        path = cache / version / f"{self.count}-{self.shape}.{self.syntax}"
        if not path.exists():
            print(f"generating {self}", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._write(path.with_suffix(".part")).rename(path)
        return path

    def _write(self, path: Path) -> Path:
        flags = [f"--{flag}" for flag in (self.shape, self.syntax) if flag in ("pods", "crowded", "json")]
        command = [sys.executable, str(GENERATOR), str(self.count), *flags]
        if self.shape != "files":
            with path.open("wb") as file:
                subprocess.run(command, stdout=file, check=True)
            return path
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir()
        for index, text in enumerate(WORKLOAD_START.split(subprocess.check_output(command, text=True))):
            (path / f"{index:06}.yaml").write_text(text)
        return path


def with_other_kinds(fleet: Path) -> Path:
    """A copy whose objects are all of kinds that podfit parses, counts and drops."""
    path = fleet.with_stem(f"{fleet.stem}-other-kinds")
    if not path.exists():
        with fleet.open("rb") as lines, path.with_suffix(".part").open("wb") as copy:
            copy.writelines(KIND.sub(b"Unread", line) if b"kind" in line else line for line in lines)
        path.with_suffix(".part").rename(path)
    return path
