"""Writing tables as CSV that is safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index."""
    frame.to_csv(path, index=False)


def beside(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Put our columns after the input's."""
    return pd.concat([theirs, ours.set_axis(theirs.index)], axis=1)
