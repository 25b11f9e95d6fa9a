import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from softmeans.cli import main


@pytest.fixture(scope="session")
def birds():
    """Three kinds of 40 birds, which differ in the small columns; `mass` is mostly noise."""
    generator = np.random.default_rng(0)
    kind = np.repeat(np.arange(3), 40)
    means = np.array([[38, 19, 4000], [47, 14, 4000], [56, 19, 4000]])
    values = generator.normal(means[kind], [1, 0.4, 300]).round(1)
    values[:, 2] += 600 * (kind == 1)
    frame = pd.DataFrame(values.round(1), columns=["bill", "depth", "mass"])
    frame.iloc[5] = np.nan
    frame.iloc[50, 2] = np.nan
    frame.insert(0, "kind", np.array(["tern", "gull", "skua"])[kind])
    frame.insert(0, "ring", [f"{number:03}" for number in range(len(kind))])
    return frame.assign(year=generator.integers(2007, 2010, len(kind)))


@pytest.fixture
def softmeans(tmp_path, monkeypatch, birds):
    """Run the command in an empty folder that has birds.csv."""
    monkeypatch.chdir(tmp_path)
    birds.to_csv("birds.csv", index=False, na_rep="NA")

    def run(arguments, *, fails=False, **options):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
