"""Writes docs/commands.md from the commands' tables of options, which also give --help.

.venv/bin/python scripts/write_reference.py
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from palpate._core import Job, Option, commands

PAGES = {
    "tensile": "[Tensile tests](tensile.md)",
    "review": "[Reviewing picks](review.md)",
    "train": "[Learned yield points](yield-model.md)",
    "fit": "[Fitting laws](fit.md)",
    "track": "[Ultrasound](ultrasound.md)",
    "reconstruct": "[Elasticity imaging](imaging.md)",
    "simulate": "[Virtual experiments](simulate.md)",
    "plan": "[Volumes and planning](volumes.md)",
    "stress": "[Materials](materials.md#palpate-stress)",
    "export": "[Materials](materials.md#palpate-export)",
    "demo": "[Virtual experiments](simulate.md)",
}
VALUES = {"flag": "", "integer": "N", "number": "X", "numbers": "X,...", "text": "TEXT", "texts": "TEXT,..."}
INTRODUCTION = """\
<!-- scripts/write_reference.py writes this page. Edit the job's table of options, and run that. -->

# Commands

In a checkout, type `./palpate` for `palpate`. Each command is also a [Python function](python.md).
Units are mm, N, kPa and s, and strain is a fraction. A list is separated by commas, or given by repeating its
option; paths are separated by spaces.

Every command takes `--threads N`, the most threads to use; by default one for each core. Results do not depend on it.
A summary goes to standard output, and messages to standard error.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | A solve did not converge, a model does not explain its data, or part of a batch failed. The rest was written |
| 2 | The input or the usage is wrong. Nothing is written, but for the drawing of `reconstruct --check` |
| 130 | Stopped by Ctrl-C. Earlier results stay as they were |

An output folder holds `report.html`, which works offline, and `run.json`: the version, the settings as resolved,
checksums of inputs and outputs, and timings. A rerun of the same command removes the earlier outputs that it does not
write again, unless they were changed or are its inputs."""


def spelling(option: Option) -> str:
    if option.positional:
        return option.name.upper() + ("..." if option.kind == "paths" else "")
    value = "\\|".join(option.choices) or VALUES.get(option.kind, "PATH..." if option.kind == "paths" else "PATH")
    return f"--{option.name.replace('_', '-')} {value}".strip()


def table(options: Iterable[Option]) -> str:
    rows = ["| Option | Meaning | Default |", "|---|---|---|"]
    for option in options:
        meaning = re.sub(r"--[a-z-]+|\w+\[[^]]*\]", r"`\g<0>`", option.help).removesuffix(".")
        rows.append(f"| `{spelling(option)}` | {meaning} | {'required' if option.required else option.fallback} |")
    return "\n".join(rows)


def groups(jobs: Iterable[Job]) -> dict[str, dict[str, Option]]:
    found: dict[str, dict[str, Option]] = {}
    for option in (option for job in jobs for option in job.options if option.group):
        found.setdefault(option.group, {})[option.name] = option
    return found


def section(job: Job) -> str:
    parts = [f"## {job.name}", f"{job.summary} See {PAGES[job.name]}.", f"```sh\n{job.example}\n```"]
    parts.append(table(option for option in job.options if not option.group and option.name != "threads"))
    if links := [f"[{name.lower()}](#{name.lower().replace(' ', '-')})" for name in groups([job])]:
        parts.append(f"It also takes the options for {', '.join(links)}.")
    return "\n\n".join(parts)


def reference() -> str:
    shared = [f"### {name}\n\n{table(options.values())}" for name, options in groups(commands()).items()]
    return "\n\n".join([INTRODUCTION, *map(section, commands()), "## Groups of options", *shared]) + "\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "commands.md").write_text(reference(), encoding="utf-8")
