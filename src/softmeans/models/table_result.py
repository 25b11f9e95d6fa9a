"""The result for a table."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from softmeans.extractors.columns import describe_left_out, listed
from softmeans.io.tables import Table
from softmeans.io.writing import beside, free_suffix, write_csv
from softmeans.models.result import Result
from softmeans.report.digest import Digest
from softmeans.report.numbers import counted, format_column
from softmeans.treatments.rows import Answer, LabelRows

_SCALING = {"columns": "as z-scores", "rows": "each row standardized", "none": "unscaled"}
_PRINTED_COLUMNS = 8


@dataclass(kw_only=True, eq=False, repr=False)
class TableSummary(Result):
    """What is known of a clustered table, whether it is in memory or streamed."""

    N_RESAMPLES: ClassVar[int] = 20

    def __post_init__(self) -> None:
        if self.pipeline.extractor.whole_rows and self.digest.n_incomplete:
            self.notes.append(
                "This method cannot take missing values, so it puts "
                f"{counted(self.digest.n_incomplete, 'incomplete row')} in no cluster. "
                "The default method uses the values that a row has."
            )

    @property
    @abstractmethod
    def digest(self) -> Digest:
        """What a summary and a report need of the rows."""

    @property
    def sizes(self) -> list[int]:
        """How many rows each cluster has."""
        return self.digest.sizes.tolist()

    @property
    def columns(self) -> list[str]:
        """The columns that were clustered."""
        return list(self.pipeline.extractor.columns_)

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for leaving out each other column of the table; none for a prediction."""
        return {} if self.predicted else dict(self.pipeline.extractor.left_out_)

    @property
    def scaling(self) -> str:
        """How the columns were scaled, in words."""
        return _SCALING[self.pipeline.extractor.scale]

    @property
    def treatment(self) -> LabelRows:
        """The rule that marks rows as ambiguous."""
        return row_treatment(self.pipeline)

    @cached_property
    def stability(self) -> np.ndarray | None:
        """How well each cluster comes back in resampled rows, from 0 to 1.

        None for a prediction, for one cluster, and with under three rows a cluster.
        """
        from softmeans.tools import stability

        analyzer, rows = self.pipeline.analyzer, self.digest.sample.features
        if self.predicted or not 1 < analyzer.n_clusters_ <= sum(self.sizes) / 3:
            return None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # About resamples, not about the result.
            found = stability(analyzer, rows, n_resamples=self.N_RESAMPLES, random_state=0)
        return np.asarray(found.scores)

    @cached_property
    def selection(self) -> Any:
        """The search for k. Where k was given, a second opinion from a sample of the rows."""
        from softmeans.tools import select_n_clusters

        found = super().selection
        if found is not None or self.predicted or sum(self.sizes) < 10:
            return found
        return select_n_clusters(self.digest.sample.features, random_state=0)

    def describe_left_out(self) -> str:
        """List the columns that were left out, by reason."""
        return describe_left_out(self.left_out)

    def summary(self) -> dict[str, Any]:
        """Return the main facts as plain values, ready for JSON."""
        runner_up = getattr(super().selection, "runner_up", None)
        return super().summary() | {
            "runner_up": None if runner_up is None else int(runner_up),
            "columns": self.columns,
            "left_out": self.left_out,
            "scale": self.pipeline.extractor.scale,
            "centers": self.centers.to_numpy().tolist(),
            "n_rows": self.digest.n_rows,
            "n_ambiguous": self.digest.n_ambiguous,
            "n_unassigned": self.digest.n_unassigned,
        }

    def report(self) -> str:
        """Return the report, as one self-contained HTML page."""
        from softmeans.report.table import table_report  # Only a report needs matplotlib.

        return table_report(self)

    def _write_data(self, folder: Path) -> None:
        name = "cluster" + free_suffix(self.columns, ["cluster"])
        write_csv(self.centers.rename_axis(name).reset_index(), folder / "centers.csv")

    def _headline(self) -> str:
        lines = [
            f"{self.name}: {counted(self.digest.n_rows, 'row')}",
            f"Clustered: {listed(self.columns)} ({self.scaling})",
        ]
        if self.left_out:
            lines.append(f"Left out: {self.describe_left_out()}")
        return "\n".join(lines)

    def _details(self) -> str:
        digest = self.digest
        centers = self.centers.iloc[:, :_PRINTED_COLUMNS].apply(format_column)
        counts = pd.DataFrame({"cluster": centers.index, "rows": digest.sizes}).map("{:,}".format)
        lines = [pd.concat([counts, centers], axis=1).to_string(index=False)]
        if hidden := len(self.columns) - centers.shape[1]:
            lines.append(f"centers.csv has {counted(hidden, 'more column')}.")
        unassigned = f", and {digest.n_unassigned:,} in no cluster" if digest.n_unassigned else ""
        return "\n".join(
            [*lines, "", f"{counted(digest.n_ambiguous, 'ambiguous row')}{unassigned}."]
        )


@dataclass(kw_only=True, eq=False, repr=False)
class TableResult(TableSummary):
    """The clusters of a table. Print it for a summary.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        Each row's cluster; -1 for a row without values, and for noise.
    memberships : ndarray of shape (n_rows, n_clusters)
    ambiguous : ndarray of shape (n_rows,)
        Whether a row lies between clusters, is in none, or lacks over half of its values.
    centers : DataFrame
        A row for each cluster, in the original units; with `scale="rows"`, standardized.
    features : ndarray of shape (n_rows, n_columns)
        The scaled measurements that were clustered.
    pipeline : FuzzyPipeline
        The fitted model, which applies to new tables.
    """

    ambiguous: np.ndarray
    features: np.ndarray
    table: Table

    def __post_init__(self) -> None:
        # The digest is made only when needed, and by then the caller may have changed the labels.
        self._found = Answer(self.labels.copy(), self.memberships, self.ambiguous.copy())
        super().__post_init__()

    @cached_property
    def digest(self) -> Digest:
        digest = Digest(*self._found.memberships.shape)
        digest.add(self.table.cells, self.features, self._found)
        return digest

    def to_frame(self) -> pd.DataFrame:
        """Return the table, followed by `cluster`, `membership_0`, ... and `ambiguous`."""
        cells, values = self.table.cells, self.table.values
        read = {name: values[name] for name in cells if cells[name].dtype.kind not in "iuf"}
        return beside(pd.DataFrame(dict(cells.items()) | read), self._answer.frame())

    @property
    def _answer(self) -> Answer:
        return Answer(self.labels, self.memberships, self.ambiguous)

    def _write_data(self, folder: Path) -> None:
        super()._write_data(folder)
        cells = self.table.cells.set_axis(self.table.header, axis=1)
        if not cells.index.equals(pd.RangeIndex(len(cells))) or cells.index.name is not None:
            cells = cells.reset_index(allow_duplicates=True)
        write_csv(beside(cells, self._answer.frame()), folder / "memberships.csv")


def row_treatment(pipeline: Any) -> LabelRows:
    """Return the pipeline's `LabelRows`, or the default if it was built without one."""
    return pipeline.post if isinstance(pipeline.post, LabelRows) else LabelRows()
