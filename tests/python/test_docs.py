"""Runs the commands and the Python that the docs show, and checks the docs against the product."""

import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from docs_support import IMPORTS, OWN_STUDY_DATA, python_names, write_inputs
from imaging_support import rows
from review_support import Server

import palpate as package

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
COMMAND = r"^(?:\./)?palpate (.*)$"


def blocks(name):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", PAGES[name].read_text(), re.MULTILINE | re.DOTALL)


def is_runnable(language, text):
    return language == "python" or re.search(COMMAND, text, re.MULTILINE)


@pytest.fixture(scope="module")
def inputs(palpate, tmp_path_factory):
    return write_inputs(palpate, tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def follow(palpate, program, inputs, tmp_path, monkeypatch):
    """Does as a page says, in a folder that has the files which it speaks of."""

    def be_the_rater(folder):
        server = Server(program, folder, "--no-open")
        for label in rows(Path("labels.csv")):
            curve = pd.read_csv(f"tests/{label['specimen']}.csv")
            pick = {"row": 0.85 * curve["Force (N)"].argmax(), "marks": ""}
            change = {"curve": server.names.index(label["specimen"]), "pick": pick}
            server.ask(server.rate + "save", rater="Ben", changes=[change])
        server.kill()

    def run(words):
        if words[0] == "review" and len(words) == 2:
            return be_the_rater(words[1])
        if "--import" in words:
            be_the_rater(words[1])
            shutil.move(f"{words[1]}/picks.csv", IMPORTS)
        palpate(*words)
        if "--write-sheet" in words:
            pd.read_csv("specimens.csv").to_excel(words[-1], index=False)

    def follow_(name):
        shutil.copytree(inputs, tmp_path, symlinks=True, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        names = python_names()
        if name in OWN_STUDY_DATA:
            OWN_STUDY_DATA[name]()
            Path("study.toml").write_text(next(text for language, text in blocks(name) if language == "toml"))
        for language, text in blocks(name):
            if "slurm=" in text:  # test_cohort.py has stand-ins for SLURM; here the arguments need only fit.
                monkeypatch.setattr(package, "cohort", inspect.signature(package.cohort).bind)
            if language == "python":
                exec(text, names)
            for command in re.findall(COMMAND, text, re.MULTILINE):
                run(shlex.split(command, comments=True))

    return follow_


@pytest.mark.filterwarnings("ignore::palpate.PalpateWarning")
@pytest.mark.parametrize(
    "name", [name for name in PAGES if "tutorial" not in name and any(is_runnable(*block) for block in blocks(name))]
)
def test_what_a_page_shows_runs(follow, name):
    follow(name)


def test_tensile_tutorial_analyses_and_fits_every_strip(follow, tmp_path):
    follow("tutorial-tensile.md")
    assert [row["status"] for row in rows(tmp_path / "aorta-results" / "results.csv")] == ["ok"] * 48
    fits = pd.read_csv(tmp_path / "aorta-laws" / "fits.csv").groupby("tissue")["lowest_r_squared"].max()
    assert len(fits) == 24 and np.median(fits) > 0.95


def test_imaging_tutorial_finds_the_block_and_its_rod(follow, tmp_path):
    follow("tutorial-imaging.md")
    means = [float(row["mean_kpa"]) for row in rows(tmp_path / "block-maps" / "regions.csv")]
    assert means == pytest.approx([12, 36], rel=0.1)


def test_the_reference_has_every_commands_example_and_options(palpate):
    text = PAGES["commands.md"].read_text()
    assert text == runpy.run_path(ROOT / "scripts/write_reference.py")["reference"](), "run scripts/write_reference.py"
    for command in re.findall(r"^  (\w+) ", palpate("--help").stdout, re.MULTILINE):
        options, example = palpate(command, "--help").stdout.split("Example:")
        assert example.strip().startswith(f"palpate {command}") and example.strip() in text
        assert [name for name in re.findall(r"^  (--[a-z-]+)", options, re.MULTILINE) if f"`{name}" not in text] == []


def test_the_docs_name_only_options_that_exist():
    pattern = r"`(--[a-z][a-z-]+)"
    known = {"--help", *re.findall(pattern, PAGES["commands.md"].read_text())}
    of_other_programs = ("validation.md", "benchmarks.md")
    named = {name: set(re.findall(pattern, page.read_text())) - known for name, page in PAGES.items()}
    assert {name: options for name, options in named.items() if options and name not in of_other_programs} == {}


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES.values():
        for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []
