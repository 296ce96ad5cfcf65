import subprocess


def test_demo_prints_two_reports_and_links_them(program, open_page, tmp_path):
    for _ in range(2):
        process = subprocess.run([program, "demo"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert process.stderr == ""
    reports = [tmp_path / line.split(": ")[1] for line in process.stdout.splitlines()]
    assert [path.parent.name for path in reports] == ["tensile", "imaging"]
    assert all(path.is_file() for path in reports)
    assert open_page(tmp_path / "palpate-demo/report.html").locator("a").count() == 4
