"""The estimators. Each is a choice of parts for the one loop."""

from dataclasses import dataclass
from typing import Any

from softmeans import parts
from softmeans.analyzer.estimator import Analyzer
from softmeans.analyzer.streaming import StreamingAnalyzer


@dataclass(eq=False, repr=False, kw_only=True)
class FuzzyCMeans(StreamingAnalyzer):
    """Fuzzy c-means, in five parts that can each be replaced.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        "auto" looks at 2 to 64 clusters, and up to 128 if the best is near that limit.
    m : float or "auto", default="auto"
        The fuzziness, at least 1; 1 is k-means. "auto" is 2, or less where clusters would blur.
    init : str, array of shape (n_clusters, n_features), function or part, default="auto"
        "auto" searches a sample with k-means++ and swaps. The others are "k-means++",
        "random-centers" (uniform in the bounding box) and "random-partition".
    n_init : int, default=1
        How often to draw the start. The best is kept.
    fuzzifier, center_rule, membership_rule : function or part, optional
        A part that is left unset follows the others.
    distance : {"euclidean", "manhattan", "cosine"}, function or part, default="euclidean"
    stop : {"centers", "cost", "memberships"}, default="centers"
        What must stop changing.
    tol : float, optional
        The relative change that counts as none: by default 1e-4, and 1e-9 for the cost.
        With 0, exactly `max_iter` sweeps are run.
    max_iter : int, default=1000
        The most sweeps over all rows. With 0, the start is kept.
    accelerate : bool, default=True
        Whether to converge on a sample first, and to extrapolate the centers.
    compute_labels : bool, default=True
        Whether to keep `labels_`, the one thing that grows with the number of rows.
    n_threads : int, optional
        By default `OMP_NUM_THREADS`, or all cores that the process may use. It never changes
        a result.
    random_state : int or NumPy generator, optional
    verbose : int, default=0
        1 shows the progress on standard error.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        After a drawn start, in the order of their coordinates.
    labels_ : ndarray of shape (n_samples,)
    objective_ : float
        J at `cluster_centers_`, in the data's units.
    objective_history_ : ndarray of shape (n_iter_,)
        J after each sweep.
    n_iter_ : int
    converged_ : bool
    n_clusters_ : int
    m_ : float or None
        None for parts that have no m.
    n_clusters_selection_, m_selection_ : Selection or None
        The candidates and the reason, where the value was "auto".
    delta_, temperature_, gamma_ : float
        The scale of a `NoiseCluster`, `Entropy` or `GaussianKernel` part.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from softmeans import FuzzyCMeans
    >>> flowers = load_iris().data
    >>> model = FuzzyCMeans(3, random_state=0).fit(flowers)
    >>> model.predict_proba(flowers[[0, 149]]).round(2)
    array([[1.  , 0.  , 0.  ],
           [0.03, 0.58, 0.39]])
    """

    fuzzifier: Any = None
    center_rule: Any = None
    distance: Any = "euclidean"
    membership_rule: Any = None

    def _parts(self) -> dict[str, Any]:
        names = ("fuzzifier", "center_rule", "distance", "membership_rule")
        return {name: getattr(self, name) for name in names}


@dataclass(eq=False, repr=False, kw_only=True)
class GustafsonKessel(StreamingAnalyzer):
    """Clusters of any elliptic shape, and equal volume (Gustafson and Kessel 1978).

    The other parameters and attributes are those of `FuzzyCMeans`.

    Parameters
    ----------
    fuzzifier, membership_rule : function or part, optional

    Attributes
    ----------
    covariances_ : ndarray of shape (n_clusters, n_features, n_features)
    """

    fuzzifier: Any = None
    membership_rule: Any = None

    def _parts(self) -> dict[str, Any]:
        chosen = {"fuzzifier": self.fuzzifier, "membership_rule": self.membership_rule}
        return chosen | {"distance": parts.Mahalanobis()}


class GathGeva(StreamingAnalyzer):
    """Clusters of any elliptic shape, volume and size (Gath and Geva 1989).

    The parameters and the other attributes are those of `FuzzyCMeans`. The objective is a
    negative log-likelihood, which a step may raise.

    Attributes
    ----------
    covariances_ : ndarray of shape (n_clusters, n_features, n_features)
    priors_ : ndarray of shape (n_clusters,)
    """

    def _parts(self) -> dict[str, Any]:
        return {"distance": parts.Gaussian()}


@dataclass(eq=False, repr=False, kw_only=True)
class _WithTypicalities(StreamingAnalyzer):
    distance: Any = "euclidean"

    def typicalities(self, X: Any) -> Any:
        """Return how well each row suits each cluster, from 0 to 1, whatever the others are."""
        data = self._new_data(X)
        return self._result.solution.typicalities(data)


class PossibilisticCMeans(_WithTypicalities):
    """Centers that follow only the rows typical of them (Krishnapuram and Keller 1993).

    A stage of fuzzy c-means comes first; `n_iter_` and `objective_history_` are the second's.
    The other parameters and attributes are those of `FuzzyCMeans`.

    Parameters
    ----------
    distance : str, function or part, default="euclidean"

    Attributes
    ----------
    omega_ : ndarray of shape (n_clusters,)
        The dissimilarity at which a row's typicality is one half.
    """

    def _parts(self) -> dict[str, Any]:
        return {"distance": self.distance, "membership_rule": parts.Possibilistic()}


@dataclass(eq=False, repr=False, kw_only=True)
class PossibilisticFuzzyCMeans(_WithTypicalities):
    """Centers that follow memberships and typicalities, and so stay apart (Pal et al. 2005).

    All else is as in `PossibilisticCMeans`.

    Parameters
    ----------
    a, b : float, default=1
        The weights of memberships and of typicalities.
    eta : float, default=2
        The typicalities' exponent.
    """

    a: float = 1.0
    b: float = 1.0
    eta: float = 2.0

    def _parts(self) -> dict[str, Any]:
        rule = parts.PossibilisticFuzzy(self.a, self.b, self.eta)
        return {"distance": self.distance, "membership_rule": rule}


@dataclass(eq=False, repr=False, kw_only=True)
class FuzzyCMedoids(Analyzer):
    """Centers that are rows of the data, with any dissimilarity (Krishnapuram et al. 2001).

    The other parameters and attributes are those of `FuzzyCMeans`. It needs its data in memory,
    so it has neither `partial_fit` nor `compute_labels`.

    Parameters
    ----------
    metric : str or function, default="sqeuclidean"
        A metric of `scipy.spatial.distance.cdist`, used as it is. With "precomputed", X holds
        each object's dissimilarities to the training objects.
    membership_rule : function or part, optional

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        The rows of the training data that are the centers.
    """

    metric: Any = "sqeuclidean"
    membership_rule: Any = None

    def _parts(self) -> dict[str, Any]:
        own = _OWN_METRICS.get(self.metric) if isinstance(self.metric, str) else None
        return {
            "distance": own or parts.Metric(self.metric),
            "center_rule": parts.Medoids(),
            "membership_rule": self.membership_rule,
        }


_OWN_METRICS = {
    "sqeuclidean": parts.Euclidean(),
    "cityblock": parts.Manhattan(),
    "manhattan": parts.Manhattan(),
    "cosine": parts.Cosine(),
    "precomputed": parts.Precomputed(),
}
