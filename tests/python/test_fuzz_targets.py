"""The fuzzer's targets still build, and accept their seeds, so that fuzzing starts deep inside each parser."""

import os
import subprocess

import pytest
from fuzz_seeds import TARGETS, write_seeds


@pytest.mark.parametrize("target", TARGETS)
def test_seeds_are_accepted(program, tmp_path, target):
    process = subprocess.run(
        [program.parent / "tests/fuzz/fuzz_replay", *write_seeds(target, tmp_path)],
        env=os.environ | {"PALPATE_FUZZ_TARGET": target.__name__},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (process.returncode, process.stdout) == (0, ""), process.stderr
