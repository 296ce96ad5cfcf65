"""Times `palpate review` on a batch that three raters have already picked."""

import argparse
import json
import shutil
import statistics
import subprocess
import time
import urllib.request

from harness import PROGRAM, print_head, print_row, run, scratch_folder
from playwright.sync_api import sync_playwright
from tensile_batch import write_tests


def save(address: str, rater: str, curves: range, row: int) -> float:
    changes = [{"curve": curve, "pick": {"row": row + curve % 40, "marks": ""}} for curve in curves]
    body = json.dumps({"rater": rater, "changes": changes}).encode()
    request = urllib.request.Request(
        address + "save", body, {"Origin": address.rsplit("/", 2)[0], "Content-Type": "application/json"}
    )
    start = time.perf_counter()
    with urllib.request.urlopen(request) as response:
        response.read()
    return time.perf_counter() - start


def time_page(name: str, address: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(address)
        page.get_by_label("Your name").fill("Ana")
        for step in ["opens", "shows the next curve"]:
            page.keyboard.press("Enter")
            page.locator("main[aria-busy=false]").wait_for()
            print_row(f"{name} {step}", f"{time.perf_counter() - start:.2f}")
            start = time.perf_counter()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10000)
    files = parser.parse_args().files
    with scratch_folder() as scratch:
        tests, out = scratch / "tests", scratch / "out"
        write_tests(tests, files, 600)
        run("tensile", tests, "--area", 6, "--gauge-length", 20, "--out", out)
        print_head("Step", "Time (s)")
        start = time.perf_counter()
        with subprocess.Popen([PROGRAM, "review", out, "--no-open"], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                rate, adjudicate = (server.stdout.readline().split()[-1] for _ in range(2))
                print_row("The server starts, analysing every file again", f"{time.perf_counter() - start:.2f}")
                for offset, rater in enumerate(["Ana", "Ben", "Cy"]):
                    save(rate, rater, range(files), 220 + offset)
                seconds = statistics.median(save(rate, "Ana", range(1), 200 + i) for i in range(11))
                print_row("A pick is on the disk", f"{seconds:.3f}")
                time_page("The rater's page", rate)
                time_page("The adjudicator's page", adjudicate)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
