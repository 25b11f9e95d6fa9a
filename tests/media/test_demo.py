import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from softmeans.cli import main

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["nibabel", "skimage", "dask"]))
from softmeans.cli import main
main(["demo"])
"""


def test_demo_runs_without_extras():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    # Setosa's center, as R's e1071 gives it.
    assert re.search(r"5\.00 +3\.41 +1\.48 +0\.25", done.stdout)
    reports = re.findall(r"\S+report\.html", done.stdout)
    assert [Path(report).parent.name for report in reports] == ["table", "image", "signal", "text"]
    for report in reports:
        assert not re.search(r'(src|href)="(?!data:|#)', Path(report).read_text(encoding="utf-8"))
    with Image.open("softmeans-demo/photograph.png") as picture:
        assert picture.width > 1000

    again = CliRunner().invoke(main, ["demo", "--out", "softmeans-demo"])
    assert "exists already" in again.stderr


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda script: script.name)
def test_examples(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert Path(capsys.readouterr().out.split("Report: ")[-1].strip()).is_file()
