"""Times whole processes, side by side."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NODE_MODULES = ROOT / "tests/node_modules"
VENV = ROOT / "tests/.venv"
BINARY = os.environ.get("SKILL_SANDBOX_BINARY", str(ROOT / "target/release/skill-sandbox"))
ENVIRONMENT = {
    **os.environ,
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_REGION": "us-east-1",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_EC2_METADATA_DISABLED": "true",
    # What a warm cache holds once the background compile has finished, without waiting for that.
    "SKILL_SANDBOX_COMPILER": "cranelift",
}
MIN_ROUNDS = 3
MAX_ROUNDS = 15
SECONDS_FOR_EACH_COMPARISON = 4


@dataclass
class Job:
    """A command, and what its output must hold for the run to count."""

    name: str
    command: Sequence[str | Path]
    folder: Path
    proof: str
    environment: dict[str, str] = field(default_factory=dict)
    before: Callable[[], object] = lambda: None
    exit_code: int = 0


@dataclass
class Measure:
    name: str
    seconds: float
    output: str


def once(job: Job) -> Measure:
    job.before()
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        environment = ENVIRONMENT | job.environment
        process = subprocess.run(job.command, cwd=job.folder, env=environment, stdout=output, stderr=output)
        seconds = time.perf_counter() - started
        output.seek(0)
        printed = output.read()
    if process.returncode != job.exit_code or job.proof not in printed:
        raise SystemExit(f"{job.name} did not print `{job.proof}` (exit {process.returncode}):\n{printed[-3000:]}")
    return Measure(job.name, seconds, printed[-2000:])


def peak_megabytes(job: Job) -> float:
    """Through a small process, since a child's peak counts that of the process which started it."""
    script = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    return int(once(replace(job, command=[sys.executable, "-c", script, *job.command])).output.split()[-1]) / 1024


def side_by_side(*jobs: Job) -> list[Measure]:
    """The median of each job, after a run that warms it. They take turns, so that noise falls on all alike."""
    for job in jobs:
        once(job)
    rounds: list[list[Measure]] = []
    end = time.perf_counter() + SECONDS_FOR_EACH_COMPARISON
    while len(rounds) < MIN_ROUNDS or (len(rounds) < MAX_ROUNDS and time.perf_counter() < end):
        rounds.append([once(job) for job in jobs])
    return [
        Measure(
            runs[0].name,
            statistics.median(run.seconds for run in runs),
            runs[0].output,
        )
        for runs in zip(*rounds, strict=True)
    ]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms" if seconds < 1 else f"{seconds:.2f} s"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)
