"""An estimator's parameters, checked."""

import math
import secrets
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from softmeans.analyzer.assembly import as_part, assemble
from softmeans.analyzer.stopping import STOP_RULES, StopRule
from softmeans.analyzer.sweep import Cycle
from softmeans.parts.base import Init


@dataclass
class Settings:
    """What a fit is asked to do. `n_clusters` and `m` are None where it is to choose."""

    cycle: Cycle
    init: Init
    n_clusters: int | None
    m: float | None
    n_init: int
    stop: type[StopRule]
    tol: float | None
    max_iter: int
    accelerate: bool
    n_threads: int | None
    seed: int

    @property
    def chooses_m(self) -> bool:
        return self.m is None and self.cycle.membership_rule.uses_m


def settings_of(model: Any) -> Settings:
    cycle, init = assemble(model._parts()), as_part("init", model.init)
    n_init = whole_number("n_init", model.n_init, least=1)
    if n_init > 1 and not init.is_drawn:
        raise ValueError(
            f"n_init={n_init} would repeat the same fit, since init is given. Set n_init=1."
        )
    if not isinstance(model.stop, str) or model.stop not in STOP_RULES:
        raise ValueError(f"stop={model.stop!r} is unknown. Give one of {list(STOP_RULES)}.")
    for name in ("accelerate", "compute_labels"):
        if not isinstance(getattr(model, name, True), bool | np.bool_):
            raise ValueError(f"{name}={getattr(model, name)!r} is unknown. Give True or False.")
    if not isinstance(model.verbose, bool):
        whole_number("verbose", model.verbose, least=0)
    return Settings(
        cycle,
        init,
        _n_clusters(model.n_clusters, init),
        _m(model.m, cycle),
        n_init,
        STOP_RULES[model.stop],
        None if model.tol is None else _number("tol", model.tol, least=0, other=", or None"),
        whole_number("max_iter", model.max_iter, least=0),
        bool(model.accelerate),
        thread_count(model.n_threads),
        # From a given start, a fit repeats itself, though it draws samples on its way.
        seed_from(0 if model.random_state is None and not init.is_drawn else model.random_state),
    )


def _n_clusters(value: Any, init: Init) -> int | None:
    given = init.n_clusters
    if _is_auto(value):
        return given
    count = whole_number("n_clusters", value, least=1, other=', or "auto"')
    if given not in (None, count):
        raise ValueError(f"n_clusters={count}, but init has {given} clusters. Make them agree.")
    return count


def _m(value: Any, cycle: Cycle) -> float | None:
    if _is_auto(value):
        return None
    m = _number("m", value, least=1, other=' (2 is usual, 1 is k-means), or "auto"')
    if not cycle.membership_rule.uses_m:
        raise ValueError(
            f"m={value!r} would be ignored: membership_rule={cycle.membership_rule!r} with "
            f"fuzzifier={cycle.fuzzifier!r} has no m. Leave m unset."
        )
    return m


def thread_count(value: Any) -> int | None:
    if value is None or (isinstance(value, Integral) and value == -1):
        return None
    return whole_number("n_threads", value, least=1, other=", or None for all cores")


def seed_from(random_state: Any) -> int:
    """A seed of our own, so that NumPy's global generator is left alone."""
    if random_state is None:
        return secrets.randbits(62)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(7))
    return whole_number("random_state", random_state, least=0, other=", a NumPy generator or None")


def whole_number(name: str, value: Any, least: int, other: str = "") -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(
            f"{name}={value!r} is not allowed. Give a whole number of at least {least}{other}."
        )
    return int(value)


def _number(name: str, value: Any, least: int, other: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= value < math.inf:  # type: ignore[operator]
        raise ValueError(
            f"{name}={value!r} is not allowed. Give a finite number of at least {least}{other}."
        )
    return float(value)


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"
