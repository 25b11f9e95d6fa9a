"""The record of a search among candidates."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Selection:
    """The candidates for `n_clusters` or `m`, and which of them was chosen.

    Attributes
    ----------
    choice : int or float
    runner_up : int, float or None
        None where there was no other candidate.
    reason : str
        The grounds for the choice, in a sentence.
    has_clusters : bool or None
        False where the data looks like uniform noise or one Gaussian. None if not tested.
    table : DataFrame
        A row for each candidate.
    """

    choice: Any
    runner_up: Any
    reason: str
    has_clusters: bool | None
    columns: dict[str, np.ndarray] = field(repr=False)

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns).set_index(next(iter(self.columns)))

    def __str__(self) -> str:
        return f"{self.table}\n\nChoice: {self.choice}. Runner-up: {self.runner_up}. {self.reason}"
