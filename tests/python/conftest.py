import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("PALPATE_PROGRAM", ROOT / "build" / "palpate"))


@pytest.fixture(scope="session")
def sanitized(program):
    """Whether the command has the sanitizers, which reserve terabytes and report crashes themselves."""
    return (program.parent / "tests/fuzz/fuzzer").exists()


@pytest.fixture(scope="session")
def palpate(program):
    """Runs the command, checks its exit status and returns the finished process."""

    def run(*arguments, status=0):
        process = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
        assert process.returncode == status, process.stderr
        return process

    return run


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's data, which the repository may not hold."""
    if "PALPATE_REFERENCE" not in os.environ:
        pytest.skip("PALPATE_REFERENCE does not name a folder of reference data")
    return Path(os.environ["PALPATE_REFERENCE"])


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))


@pytest.fixture
def open_page(browser):
    """Opens a file or an address in Chromium. The test fails if the page logs an error."""
    errors = []
    context = browser.new_context()

    def open_(target):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.goto(target.as_uri() if isinstance(target, Path) else target)
        return page

    yield open_
    context.close()
    assert errors == []
