import json

import numpy as np
import pytest
from click.testing import CliRunner

from softmeans.cli import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def command():
    """Run a command that must succeed, and return its summary."""

    def run(line):
        outcome = CliRunner().invoke(main, [*line.split(), "--json"])
        assert outcome.exit_code == 0, outcome.output
        return json.loads(outcome.stdout)

    return run


@pytest.fixture
def refusal(tmp_path):
    """Run a command that must fail in one line and write nothing, and return that line."""

    def run(line):
        before = set(tmp_path.rglob("*"))
        outcome = CliRunner().invoke(main, line.split())
        assert outcome.exit_code != 0
        assert len(outcome.stderr.splitlines()) == 1
        assert "fault in softmeans" not in outcome.stderr
        assert set(tmp_path.rglob("*")) == before
        return outcome.stderr

    return run
