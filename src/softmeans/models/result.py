"""What the results of all ready-made models have in common."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from softmeans.io.folder import StrPath, fresh_folder, output_folder
from softmeans.models.status import show_status
from softmeans.models.storage import save
from softmeans.pipeline import FuzzyPipeline


@dataclass(kw_only=True, eq=False, repr=False)
class Result(ABC):
    """The answer of a ready-made model. Print it for a summary.

    Attributes
    ----------
    labels : ndarray
        Each object's cluster; -1 where it has none.
    memberships : ndarray
        Shaped like `labels`, with one more axis for the clusters.
    centers : DataFrame or ndarray
        A row for each cluster, in the original units.
    pipeline : FuzzyPipeline
        The fitted model, which applies to new objects.
    name : str
        The input's file name, or a word for its kind.
    predicted : bool
        Whether the model was fitted earlier, on other input.
    notes : list of str
        What a reader should know about how the input was read.
    """

    labels: Any
    memberships: Any
    centers: Any
    pipeline: FuzzyPipeline
    name: str
    predicted: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def sizes(self) -> list[int]:
        """How many objects each cluster has."""
        labels = np.asarray(self.labels)
        k = self.pipeline.analyzer.n_clusters_
        return np.bincount(labels[labels >= 0], minlength=k).tolist()

    @property
    def selection(self) -> Any:
        """The search that chose k, if there was one."""
        return None if self.predicted else self.pipeline.analyzer.n_clusters_selection_

    def write(self, folder: StrPath | None = None, *, force: bool = False) -> Path:
        """Write the data files, `model.npz` and `report.html`: all of them, or none.

        Parameters
        ----------
        folder : str or path-like, optional
            By default a new folder in the current one, named after the input.
        force : bool, default=False
            Whether to replace files of the same names.

        Returns
        -------
        Path
            The folder.
        """
        if folder is None:
            stem = re.sub(r"(\.\w+)?(\.gz)?$", "", self.name, count=1) or self.name
            folder = fresh_folder(f"{stem}-clusters")
        with output_folder(folder, force=force) as staged:
            show_status("Writing the results")
            self._write_data(staged)
            save(self.pipeline, staged / "model.npz")
            show_status("Drawing the report")
            (staged / "report.html").write_text(self.report(), encoding="utf-8")
        return Path(folder)

    def summary(self) -> dict[str, Any]:
        """Return the main facts as plain values, ready for JSON."""
        analyzer = self.pipeline.analyzer
        objective = float(analyzer.objective_)
        return {
            "n_clusters": int(analyzer.n_clusters_),
            "m": None if analyzer.m_ is None else float(analyzer.m_),
            "objective": objective if np.isfinite(objective) else None,
            "converged": bool(analyzer.converged_),
            "n_iter": int(analyzer.n_iter_),
            "sizes": self.sizes,
            "reasons": self.reasons(),
            "notes": self.notes,
        }

    def reasons(self) -> dict[str, str]:
        """Return why `n_clusters` and `m` are what they are, in a sentence or two each."""
        analyzer = self.pipeline.analyzer
        reasons = {}
        for setting in ("n_clusters", "m") if analyzer.m_ is not None else ("n_clusters",):
            selection = getattr(analyzer, f"{setting}_selection_", None)
            if self.predicted:
                reasons[setting] = "From the saved model."
            elif selection is None:
                reasons[setting] = "As given."
            else:
                reasons[setting] = selection.reason
                if selection.runner_up is not None and "runner-up" not in selection.reason:
                    reasons[setting] += f" The runner-up is {selection.runner_up:g}."
        return reasons

    def __repr__(self) -> str:
        analyzer, reasons = self.pipeline.analyzer, self.reasons()
        lines = [self._headline(), *self.notes, ""]
        lines.append(f"k = {analyzer.n_clusters_}. {reasons['n_clusters']}")
        if "m" in reasons:
            lines.append(f"m = {analyzer.m_:.3g}. {reasons['m']}")
        return "\n".join([*lines, "", self._details()])

    @abstractmethod
    def report(self) -> str:
        """Return the report, as one self-contained HTML page."""

    @abstractmethod
    def _write_data(self, folder: Path) -> None:
        """Write the files that are particular to this kind of object."""

    @abstractmethod
    def _headline(self) -> str:
        """Say what was clustered: the first lines of the printed summary."""

    @abstractmethod
    def _details(self) -> str:
        """Describe the clusters: the last lines of the printed summary."""
