"""Fuzzes parsers, each from its seeds and the corpus of earlier runs. scripts/fuzz builds and then calls this."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
from fuzz_seeds import ROOT, TARGETS, write_seeds

# The sources whose short strings make each target's dictionary, beside those with the target's name.
SOURCES = {
    "table": "vocabulary quantities header_facts size_facts written_number",
    "sheet": "sheet_roles labels_file size_facts vocabulary",
    "variables": "echo_verasonics echo_uff",
    "study": "displacement_file",
    "scene": "study_geometry",
    "material": "solid_file",
}


def dictionary(name):
    words = set()
    for stem in [name, *SOURCES.get(name, "").split()]:
        for source in ROOT.glob(f"src/palpate/*/*{stem}*.cpp"):
            strings = re.findall(r'"((?:[^"\\\n]|\\.)*)"', source.read_text())
            words.update(word for word in strings if 0 < len(word) <= 30 and "\\" not in word and "/" not in word)
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n' for word in sorted(words))


def fuzz(target, seconds, build):
    """Returns whether nothing was found."""
    name = target.__name__
    folder = build / "fuzz" / name
    write_seeds(target, folder / "corpus")
    (folder / "dictionary").write_text(dictionary(name))
    limits = [f"-max_total_time={seconds}", "-max_len=8192", "-len_control=50", "-timeout=20", "-rss_limit_mb=2048"]
    command = [build / "tests/fuzz/fuzzer", *limits, "-dict=dictionary", "-print_final_stats=1", "corpus"]
    start, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, (folder / "log").open("w") as log:
        settings = {"PALPATE_FUZZ_TARGET": name, "TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"}
        status = subprocess.run(command, cwd=folder, env=os.environ | settings, stderr=log, check=False).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    runs = re.search(r"executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    print(
        f"{name}: {time.monotonic() - start:.0f} s, {sum(after[:2]) - sum(before[:2]):.0f} s of CPU,",
        f"{runs[1] if runs else 0} inputs,",
        "nothing found" if status == 0 else f"FINDING, see {folder / 'log'}",
        flush=True,
    )
    return status == 0


if __name__ == "__main__":
    by_name = {target.__name__: target for target in TARGETS}
    parser = argparse.ArgumentParser(prog="scripts/fuzz")
    parser.add_argument("targets", nargs="*", help=f"by default all: {' '.join(by_name)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--build", type=Path, default=ROOT / "build-sanitize")
    options = parser.parse_args()
    clean = [fuzz(by_name[name], options.seconds, options.build.resolve()) for name in options.targets or by_name]
    sys.exit(0 if all(clean) else 1)
