"""The searches behind the "auto" settings, on their own and with their evidence."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from softmeans.analyzer.fit import Fit
from softmeans.analyzer.inputs import as_data, ready_to_fit
from softmeans.analyzer.presets import FuzzyCMeans
from softmeans.analyzer.progress import showing_progress
from softmeans.analyzer.search.n_clusters import choose_n_clusters
from softmeans.analyzer.search.selection import Selection
from softmeans.analyzer.search.structure import NO_CLUSTERS, shows_clusters
from softmeans.analyzer.settings import Settings, settings_of, whole_number
from softmeans.engine.data import Data
from softmeans.engine.threads import single_threaded_blas
from softmeans.parts.context import Context


def select_n_clusters(
    X: Any,
    *,
    max_clusters: int | None = None,
    sample_weight: ArrayLike | None = None,
    **settings: Any,
) -> Selection:
    """Compare the numbers of clusters, as `n_clusters="auto"` does.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    max_clusters : int, optional
        By default 64, or 128 if the best is near that. There are at least five rows a cluster.
    sample_weight : array-like of shape (n_samples,), optional
    **settings
        Parameters of `FuzzyCMeans`, such as `random_state`, `distance` and `verbose`.

    Returns
    -------
    Selection
        Its table has `objective` (the k-means error, for the elbow), the three criteria
        `calinski_harabasz`, `separation` and `elbow`, and `score`, their reciprocal ranks added.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(400, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0)
    >>> select_n_clusters(X, random_state=0).choice
    4
    """
    if max_clusters is not None:
        max_clusters = whole_number("max_clusters", max_clusters, least=2, other=", or None")
    with single_threaded_blas(), showing_progress(settings.get("verbose", 0)) as progress:
        asked, data = _prepared(X, sample_weight, _selecting("n_clusters", settings))
        return choose_n_clusters(asked.cycle, data, asked.seed, progress, max_clusters)


def select_m(
    X: Any, n_clusters: int, *, sample_weight: ArrayLike | None = None, **settings: Any
) -> Selection:
    """Compare values of m, as `m="auto"` does, and two below its choice.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    n_clusters : int
    sample_weight : array-like of shape (n_samples,), optional
    **settings
        Parameters of `FuzzyCMeans`, such as `random_state`, `distance` and `verbose`.

    Returns
    -------
    Selection
        Its table has `objective`, `overlap` (the largest cosine between two clusters'
        memberships; from 0.9 they count as blurred) and `partition_coefficient`.
    """
    with single_threaded_blas(), showing_progress(settings.get("verbose", 0)) as progress:
        asked, data = _prepared(
            X, sample_weight, _selecting("m", settings) | {"n_clusters": n_clusters}
        )
        fit = Fit(asked, data, progress)
        fit.choose_start(n_further_m=2)
        if fit.m_selection is None:
            raise ValueError(f"{asked.cycle.membership_rule!r} has no m to select. Leave it out.")
        if shows_clusters(fit.context.view, fit.context.rng):
            return replace(fit.m_selection, has_clusters=True)
        reason = f"{fit.m_selection.reason} {NO_CLUSTERS}"
        return replace(fit.m_selection, has_clusters=False, reason=reason)


def has_clusters(X: Any, *, sample_weight: ArrayLike | None = None, **settings: Any) -> bool:
    """Return whether the rows split clearly better than uniform noise of the same covariance.

    False informs and proves nothing: a dense grid of a hundred clusters looks uniform too.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    sample_weight : array-like of shape (n_samples,), optional
    **settings
        Parameters of `FuzzyCMeans`, such as `random_state` and `distance`.
    """
    with single_threaded_blas():
        asked, data = _prepared(X, sample_weight, settings)
        context = Context(data, asked.cycle.distance, 1, asked.seed)
        return shows_clusters(context.view, context.rng)


def _selecting(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    if name in settings:
        raise ValueError(f"{name}={settings[name]!r} is what select_{name} chooses. Leave it out.")
    return settings


def _prepared(X: Any, sample_weight: Any, settings: dict[str, Any]) -> tuple[Settings, Data]:
    asked = settings_of(FuzzyCMeans(**settings))
    return asked, ready_to_fit(as_data(X, sample_weight, asked.cycle, asked.n_threads), asked.cycle)
