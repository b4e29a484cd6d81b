"""Runs our command and the peers as whole processes, and counts their CPU."""

import csv
import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.peers.environment import peer_command

EVAL = Path(os.environ.get("TOCCATA_DATA", Path(__file__).parents[3] / "shared")) / "eval"


@dataclass(frozen=True)
class Row:
    work: str
    ours: float | str
    peer: float | str = ""
    target: str = ""


@dataclass(frozen=True)
class Run:
    reports: list[dict[str, Any]]
    cpu_seconds: float


def ours(*arguments: str | Path) -> Run:
    return _run([sys.executable, "-m", "toccata", *arguments, "--json"])


def peer(script: str, files: Iterable[Path]) -> Run:
    return _run([*peer_command(script), *files])


def _run(command: list[str | Path]) -> Run:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    # One thread each, so that no one is charged for threads that spin while they wait.
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.run(
        command, check=True, capture_output=True, env=os.environ | one_thread
    ).stdout
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return Run([json.loads(line) for line in printed.splitlines()], spent)


def ffmpeg(*arguments: str | Path) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments], check=True)


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
