"""The report on a table."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from softmeans.extractors.columns import find_columns, listed
from softmeans.extractors.numbers import as_text, is_word
from softmeans.report import plots
from softmeans.report.digest import Rows
from softmeans.report.numbers import format_column
from softmeans.report.page import render

_MOST_CLUSTERS, _MOST_PANELS, _MOST_COLUMNS, _MOST_TRAITS = 60, 24, 8, 4
_PROFILE_POINTS = 20_000


def table_report(result: Any) -> str:
    """Return the page for a `TableResult`."""
    extractor, digest = result.pipeline.extractor, result.digest
    names, sample = extractor.columns_, digest.sample
    centers = result.pipeline.analyzer.cluster_centers_
    by_rows = extractor.scale == "rows"
    spread = np.where(extractor.std_ > 0, extractor.std_, 1)
    profiles = centers if by_rows else (result.centers.to_numpy() - extractor.mean_) / spread
    # The largest clusters, and the columns in which the clusters differ most.
    shown = np.sort(np.argsort(-digest.sizes, kind="stable")[:_MOST_CLUSTERS])
    telling = np.sort(np.argsort(-profiles.std(axis=0), kind="stable")[:_MOST_COLUMNS])
    panels = np.sort(np.argsort(-digest.sizes, kind="stable")[:_MOST_PANELS])
    panels_across = min(len(panels), 4 if len(panels) in (4, 7, 8) or len(panels) > 9 else 3)
    scores = result.stability
    # Each column is rounded alike in all centers and in the last row, the mean.
    rounded = pd.DataFrame(np.vstack([result.centers, extractor.mean_]), columns=names)
    rounded = rounded.apply(format_column)
    makeup = _makeup(sample, extractor.left_out_)

    def draw_map(figure: Figure) -> None:
        rows, spots = sample.features, centers
        if len(names) <= 2:
            rows, spots = extractor.inverse_transform(rows), result.centers
        plots.plot_map(rows, sample.memberships, spots, names=names, ax=figure.subplots())

    def draw_profiles(figure: Figure) -> None:
        grid = figure.add_gridspec(math.ceil(len(panels) / panels_across), panels_across)
        axes = np.asarray(grid.subplots(sharey=True)).ravel()
        for ax, cluster in zip(axes, panels, strict=False):
            members = np.flatnonzero(sample.labels == cluster)
            rows = sample[members[:: len(members) * len(names) // _PROFILE_POINTS + 1]]
            plots.plot_profiles(
                rows.features, rows.memberships, centers, cluster, names=names, ax=ax
            )
            ax.set_title(f"Cluster {cluster}: {digest.sizes[cluster]:,} rows")
            if cluster not in panels[-panels_across:]:
                ax.tick_params(labelbottom=False)
                ax.set_xlabel("")
        for ax in axes[len(panels) :]:
            ax.remove()

    return render(
        "table.html",
        result,
        extractor=extractor,
        digest=digest,
        listed=listed,
        by_rows=by_rows,
        is_numbered=len(centers) <= plots.MOST_NUMBERED,
        cards=[
            {
                "cluster": cluster,
                "traits": _traits(profiles[cluster], rounded.iloc[cluster], rounded.iloc[-1]),
                "highest": names[profiles[cluster].argmax()],
                "lowest": names[profiles[cluster].argmin()],
                "makeup": makeup.get(cluster, []),
            }
            for cluster in shown
        ],
        reach=np.abs(profiles).max() or 1,
        centers=rounded.iloc[shown, telling],
        scores=scores,
        shaky=_scoring(scores, plots.UNRELIABLE, plots.STABLE),
        unreliable=_scoring(scores, 0, plots.UNRELIABLE),
        unsure=_unsure_rows(digest.most_ambiguous, extractor, telling),
        panel_rows=math.ceil(len(panels) / panels_across),
        n_panels=len(panels),
        draw_map=draw_map,
        draw_profiles=draw_profiles,
        draw_centers=_on_one_axes(partial(plots.plot_centers, profiles, names=names)),
        draw_stability=_on_one_axes(partial(plots.plot_stability, scores)),
    )


def _on_one_axes(plot: Any) -> Any:
    return lambda figure: plot(ax=figure.subplots())


def _scoring(scores: np.ndarray | None, least: float, below: float) -> list[str]:
    """Return the clusters whose stability lies in a range."""
    pairs = enumerate(() if scores is None else scores)
    return [str(cluster) for cluster, score in pairs if least <= score < below]


def _traits(profile: np.ndarray, center: pd.Series, mean: pd.Series) -> list[dict[str, Any]]:
    """Return the columns in which a cluster lies farthest from the average row."""
    return [
        {"name": center.index[i], "value": center.iloc[i], "mean": mean.iloc[i], "z": profile[i]}
        for i in np.argsort(-np.abs(profile), kind="stable")[:_MOST_TRAITS]
    ]


def _makeup(sample: Rows, left_out: dict[str, str]) -> dict[int, list[tuple[str, str, float]]]:
    """Return the categories that most of a cluster's rows have, and others mostly lack."""
    makeup: dict[int, list[tuple[str, str, float]]] = {}
    categories = [
        name for name in sample.cells if left_out.get(name) in ("text", "label", "excluded")
    ]
    for name in categories[:_MOST_COLUMNS]:
        values = as_text(sample.cells[name]).str.strip().fillna("").to_numpy()
        if len(set(values)) > 50:
            continue
        counts = pd.crosstab(sample.labels, values)
        overall = counts.sum() / len(values)
        for cluster, count in counts.iterrows():
            value, share = count.idxmax(), count.max() / count.sum()
            is_known = is_word(value) or value.isdigit()
            if is_known and count.sum() >= 10 and share >= max(0.6, overall[value] + 0.2):
                makeup.setdefault(cluster, []).append((name, value, share))
    return makeup


def _unsure_rows(rows: Rows, extractor: Any, telling: np.ndarray) -> dict[str, Any]:
    """Return the most ambiguous rows, by the cells that name them and a few measurements."""
    reasons = extractor.left_out_
    naming = [name for name in rows.cells if reasons.get(name) in ("identifier", "text", "label")]
    naming.sort(key=lambda name: reasons[name] != "identifier")
    measured = [extractor.columns_[i] for i in telling[:4]]
    columns = naming[:2] + find_columns(measured, list(rows.cells))
    cells = zip(*(as_text(rows.cells[name]).fillna("") for name in columns), strict=True)
    top_two = np.argsort(-rows.memberships, axis=1, kind="stable")[:, :2]
    shares = np.take_along_axis(rows.memberships, top_two, axis=1)
    return {
        "columns": columns,
        "rows": list(zip(rows.positions + 1, cells, top_two, shares, strict=True)),
    }
