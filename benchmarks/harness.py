"""What the benchmarks share: running and timing a command, the reference data, and Markdown tables."""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCHMARKS = Path(__file__).resolve().parent
ROOT = BENCHMARKS.parent
PROGRAM = ROOT / "build" / "palpate"
CORES = len(os.sched_getaffinity(0))


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float = 0
    output: str = ""


def timed(work: Callable[[], object]) -> Usage:
    """CPU time includes that of the processes that `work` waits for."""

    def cpu_seconds() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, cpu_start = time.perf_counter(), cpu_seconds()
    work()
    return Usage(time.perf_counter() - start, cpu_seconds() - cpu_start)


def measure(*command: object, environment: Mapping[str, str] | None = None) -> Usage:
    """Raises CalledProcessError if it fails. GNU time gives the memory: our own child's would include ours."""
    words = ["/usr/bin/time", "--format", "\n%M", *map(str, command)]
    variables = {**os.environ, **(environment or {})}
    done: list[subprocess.CompletedProcess[str]] = []
    usage = timed(lambda: done.append(subprocess.run(words, capture_output=True, text=True, env=variables)))
    messages, _, kilobytes = done[0].stderr.rstrip().rpartition("\n")
    if done[0].returncode != 0:
        error = subprocess.CalledProcessError(done[0].returncode, words[3:], done[0].stdout, messages)
        error.add_note(messages)
        raise error
    return Usage(usage.seconds, usage.cpu_seconds, int(kilobytes) * 1024 / 1e6, done[0].stdout)


def measure_start(*command: object, environment: Mapping[str, str] | None = None) -> Usage:
    """Of a server, until it prints its first line."""
    variables = {**os.environ, **(environment or {})}
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, env=variables) as server:
        assert server.stdout
        line = server.stdout.readline()
        seconds, status = time.perf_counter() - start, Path(f"/proc/{server.pid}/status").read_text()
        server.kill()
        cpu_seconds = timed(server.wait).cpu_seconds
    if not line:
        raise RuntimeError(f"{command} printed nothing")
    return Usage(seconds, cpu_seconds, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6, line)


def run(*words: object) -> Usage:
    """Runs palpate."""
    return measure(PROGRAM, *words)


def fastest(repeats: int, work: Callable[[], Usage]) -> Usage:
    return min((work() for _ in range(repeats)), key=lambda usage: usage.seconds)


def stage_seconds(out: Path, stage: str) -> float:
    """As the run in that folder recorded it."""
    return float(json.loads((out / "run.json").read_text())["seconds"][stage])


def report_data(out: Path) -> dict[str, Any]:
    """What the report in that folder draws."""
    page = (out / "report.html").read_text(encoding="utf-8")
    return dict(json.loads(re.findall(r'type="application/json">(.*?)</script>', page, re.DOTALL)[0]))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def reference_folder() -> Path | None:
    if "PALPATE_REFERENCE" in os.environ:
        return Path(os.environ["PALPATE_REFERENCE"])
    print("PALPATE_REFERENCE is not set: what needs other people's data is skipped")
    return None


def peer_python(variable: str) -> Path | None:
    """The interpreter of a peer that needs an environment of its own."""
    if variable in os.environ:
        return Path(os.environ[variable])
    print(f"{variable} is not set: that peer is skipped")
    return None


def score(study: Path, out: Path) -> dict[str, Any]:
    """By the scorer that comes with the reference data."""
    return dict(json.loads(measure(sys.executable, study.parents[1] / "score.py", study, out).output))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
