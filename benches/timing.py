"""Timing the `radiomics` command, for the comparisons beside this file."""

import json
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

WORKSPACE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Timing:
    """Median wall seconds over fresh processes, and the standard output of the last."""

    compute_s: float
    process_s: float
    output: str


def built(*programs: str) -> list[Path]:
    """Builds programs of the workspace as a user would, and returns their paths."""
    targets = [f"--bin={program}" for program in programs]
    subprocess.run(["cargo", "build", "--release", "--quiet", *targets], cwd=WORKSPACE, check=True)
    return [WORKSPACE / "target" / "release" / program for program in programs]


def built_command() -> Path:
    return built("radiomics")[0]


def time_command(command: Path, arguments: list[str], repeats: int) -> Timing:
    """Runs the command on one thread. Raises `RuntimeError` with its message if it fails."""
    compute, process, output = [], [], ""
    for _ in range(repeats):
        start = time.perf_counter()
        run = subprocess.run([command, *arguments, "-j", "1", "--timings"], capture_output=True, text=True, check=False)
        process.append(time.perf_counter() - start)
        *messages, timings = run.stderr.splitlines()
        if run.returncode != 0:
            raise RuntimeError("\n".join(messages))
        compute.append(json.loads(timings)["compute_s"])
        output = run.stdout
    return Timing(statistics.median(compute), statistics.median(process), output)


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
