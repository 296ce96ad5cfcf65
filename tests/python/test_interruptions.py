"""A full disk, a kill, or a folder that is read-only or in use: the earlier results stay, and the message is clear."""

import fcntl
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from echo_samples import RF, SPACING, write_study
from review_support import Server

STORED = Path(__file__).parents[1] / "stored"
NOTE = "PALPATE-WAS-INTERRUPTED"
TENSILE = "tensile tests --area 2 --gauge-length 20"
# Each command that writes, with what it writes to.
COMMANDS = {
    "tensile": f"{TENSILE} --out out",
    "fit": "fit tests --area 2 --gauge-length 20 --laws demiray --out out",
    "train": "train made/tests --labels made/labels.csv --specimens made/specimens.csv"
    " --learners bagged-trees --windows 0.02 --folds 2 --out out",
    "simulate": "simulate scene.toml --out out",
    "reconstruct": "reconstruct study/study.toml --out out",
    "track": "track study.toml --out out",
    "plan": "plan study/study.toml --count 1 --out out",
    "stress": "stress materials/fibers.json deformation.npz --out out/stress.npz",
    "export": "export materials/fibers.json --to abaqus --out out/tissue.inp",
    "picks": "review out --import picks.json",
    "page": "review out --export out/page.html",
}


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != ".picks.lock"]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


class Bench:
    """A folder of inputs that any user can read, with earlier results in out."""

    def __init__(self, program, folder):
        self.program, self.folder, self.out = shutil.copy(program, folder), folder, folder / "out"
        shutil.copytree(STORED, folder, dirs_exist_ok=True)
        np.savez(folder / "deformation.npz", deformation=np.tile(np.eye(3), (100, 1, 1)))
        np.savez(folder / "f.npz", rf=RF)
        write_study(folder, "f.npz", SPACING)
        (folder / "made.toml").write_text("[tensile]\nspecimens = 6\nspecimens_per_donor = 1")
        self.succeed("simulate made.toml --out made")
        self.succeed(f"{TENSILE} --out earlier")
        shutil.copy(STORED / "results/picks.csv", folder / "earlier")
        (folder / "earlier/stress.npz").write_text("earlier")
        self.succeed("export materials/fibers.json --to abaqus --stress-unit MPa --out earlier/tissue.inp")
        self.earlier = contents(folder / "earlier")
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)

    def reset(self):
        subprocess.run(["chmod", "-fR", "u+w", self.out], check=False)
        shutil.rmtree(self.out, ignore_errors=True)
        shutil.copytree(self.folder / "earlier", self.out)

    def run(self, command, before=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(
            [*before, self.program, *command.split()], cwd=self.folder, text=True, check=False, **options
        )

    def succeed(self, command):
        process = self.run(command)
        assert process.returncode == 0, process.stderr

    def assert_refused(self, process, cause):
        assert process.returncode == 2, process.stderr
        assert cause in process.stderr
        assert contents(self.out) == self.earlier

    def run_with_fault(self, command, calls, fault, *options):
        """The fault is in the words of strace, such as "error=ENOSPC:when=3"."""
        tracer = ["strace", "-o", self.folder / "trace", "-e", f"trace={calls}", "-e", f"inject={calls}:{fault}"]
        if subprocess.run([*tracer[:3], "true"], check=False).returncode != 0:
            pytest.skip("processes may not be traced here")
        # The leak checker traces the process too.
        return self.run(
            f"{command} --threads 1", [*tracer, *options], env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
        )


@pytest.fixture(scope="module")
def shared_bench(program):
    with tempfile.TemporaryDirectory() as folder:
        yield Bench(program, Path(folder))


@pytest.fixture
def bench(shared_bench):
    shared_bench.reset()
    return shared_bench


def files_up_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk(bench, name):
    size = 700 if name in ("stress", "export", "picks") else 1_000_000  # Too little for a page.
    bench.assert_refused(bench.run(COMMANDS[name], preexec_fn=files_up_to(size)), "cannot be written")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_read_only_folder(bench, name):
    subprocess.run(["chmod", "-R", "a-w", bench.out], check=True)
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    bench.assert_refused(bench.run(COMMANDS[name], **nobody), "Permission denied")


@pytest.mark.parametrize("name", ["tensile", "fit", "train", "simulate", "reconstruct", "track", "plan"])
def test_a_folder_in_use(bench, name):
    other_run = os.open(bench.out, os.O_RDONLY)
    fcntl.flock(other_run, fcntl.LOCK_EX)
    bench.assert_refused(bench.run(COMMANDS[name]), "another run")
    os.close(other_run)


def test_a_pick_that_does_not_fit_is_not_shown_as_saved(bench):
    server = Server(bench.program, bench.out, "--no-open")
    change = {"rater": "E", "changes": [{"curve": 0, "pick": {"row": 50, "marks": ""}}]}
    try:
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (700, resource.RLIM_INFINITY))
        status, message = server.request(server.rate + "save", change)
        assert status != 200
        assert "make room" in message
        assert contents(bench.out) == bench.earlier
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        server.ask(server.rate + "save", **change)
    finally:
        server.kill()
    assert (bench.out / "picks.csv").read_bytes().count(b"\n") == bench.earlier["picks.csv"].count(b"\n") + 1


def test_printed_cards_on_a_full_disk(bench):
    with (bench.folder / "printed").open("w") as file:
        process = bench.run("export materials/fibers.json --to febio", stdout=file, preexec_fn=files_up_to(100))
    bench.assert_refused(process, "standard output cannot be written")


def test_a_full_disk_at_any_write_never_gives_a_damaged_file(bench):
    """Workbooks pass through temporary files, of which any may be the one that does not fit."""

    def whole(files):
        with zipfile.ZipFile(bench.out / "results.xlsx") as book:
            return files | {"run.json": None, "results.xlsx": [book.read(name) for name in book.namelist()]}

    bench.succeed(COMMANDS["tensile"])
    expected = whole(contents(bench.out))
    for count in itertools.count(1):
        bench.reset()
        process = bench.run_with_fault(COMMANDS["tensile"], "write", f"error=ENOSPC:when={count}")
        if process.returncode == 0:
            assert whole(contents(bench.out)) == expected, count
        else:
            assert (process.returncode, contents(bench.out)) == (2, bench.earlier)
        if "INJECTED" not in (bench.folder / "trace").read_text():
            break
    assert count > 10


RENAMES = "?rename,?renameat,?renameat2"
OTHER_RESULTS = "tensile tests/donor07-1.csv --area 3 --gauge-length 30 --out out"


def test_a_failure_at_any_move_is_undone(bench):
    for count in itertools.count(1):
        process = bench.run_with_fault(OTHER_RESULTS, RENAMES, f"error=ENOSPC:when={count}")
        if process.returncode == 0:
            break
        bench.assert_refused(process, "No space left")
    assert count > 10


def test_a_kill_at_any_move_mixes_nothing_and_loses_nothing(bench):
    def results():
        return {name: data for name, data in contents(bench.out).items() if not name.startswith((".", NOTE))}

    def timeless(files):
        return {name: json.loads(data)["settings"]["area"] if name == "run.json" else data for name, data in files}

    bench.succeed(OTHER_RESULTS)
    old, new = timeless(bench.earlier.items()).items(), timeless(results().items()).items()
    for count in itertools.count(1):
        bench.reset()
        if bench.run_with_fault(OTHER_RESULTS, RENAMES, f"signal=KILL:when={count}").returncode == 0:
            break
        seen = timeless(results().items()).items()
        assert seen <= old or seen <= new
        assert results()["picks.csv"] == bench.earlier["picks.csv"]
        if seen != old and seen != new:
            assert (bench.out / NOTE).exists()
            assert "run.json" not in results()
            assert "was stopped" in bench.run("fit out --out fitted").stderr
        # Even a run that fails repairs the folder.
        assert bench.run("tensile absent.csv --out out").returncode == 2
        assert timeless(contents(bench.out).items()).items() in (old, new)
    assert count > 10


@pytest.mark.parametrize("name", ["stress", "export", "picks", "page"])
@pytest.mark.parametrize("calls", ["write", "fsync", RENAMES])
def test_a_kill_while_one_file_is_replaced(bench, name, calls):
    bench.run_with_fault(COMMANDS[name], calls, "signal=KILL:when=1")
    assert {name: data for name, data in contents(bench.out).items() if not name.startswith(".")} == bench.earlier


def test_a_crash_in_hdf5_names_the_file(bench, sanitized):
    if sanitized:
        pytest.skip("the sanitizers report a crash themselves")
    with h5py.File(bench.folder / "f.h5", "w") as file:
        file["rf"] = RF
    (bench.folder / "hdf5.toml").write_text((bench.folder / "study.toml").read_text().replace("f.npz", "f.h5"))
    # Only HDF5 reads the file with this call.
    process = bench.run_with_fault("track hdf5.toml --out out", "pread64", "signal=SEGV", "-P", bench.folder / "f.h5")
    assert process.returncode == 2
    assert "f.h5: the file is damaged" in process.stderr
    assert {name: data for name, data in contents(bench.out).items() if not name.startswith(".")} == bench.earlier
    assert bench.run_with_fault(COMMANDS["tensile"], "flock", "signal=SEGV").returncode == -signal.SIGSEGV


def test_a_folder_with_a_result_s_name_is_kept(bench):
    (bench.out / "methods.txt").unlink()
    (bench.out / "methods.txt").mkdir()
    (bench.out / "methods.txt/mine").write_text("notes")
    before = contents(bench.out)
    assert "in the way" in bench.run(OTHER_RESULTS).stderr
    assert contents(bench.out) == before


def test_a_link_is_written_through_and_a_pipe_is_not_replaced(bench):
    (bench.out / "link.npz").symlink_to("stress.npz")
    bench.succeed(COMMANDS["stress"].replace("stress.npz", "link.npz"))
    assert np.load(bench.out / "stress.npz")["stress"].shape == (100, 3, 3)
    os.mkfifo(bench.out / "pipe")
    assert "not a plain file" in bench.run(COMMANDS["stress"].replace("stress.npz", "pipe")).stderr
    assert (bench.out / "pipe").is_fifo()


def test_simulate_knows_its_files_by_content_not_by_time(bench):
    shutil.rmtree(bench.out)
    bench.succeed(COMMANDS["simulate"])
    study = bench.out / "study.toml"
    os.utime(study, (4e9, 4e9))
    bench.succeed(COMMANDS["simulate"])
    study.write_text("# mine")
    os.utime(study, (0, 0))
    assert "would be overwritten" in bench.run(COMMANDS["simulate"]).stderr
    assert study.read_text() == "# mine"
