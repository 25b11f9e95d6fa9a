"""The three exercises, and the choice of k."""

from dataclasses import asdict
from typing import Any

import numpy as np

from softmeans import select_n_clusters
from softmeans.playground import board, questions
from softmeans.playground.field import membership_field
from softmeans.playground.formula import formula
from softmeans.playground.runs import run_from
from softmeans.playground.variants import VARIANTS, build
from softmeans.report.palette import cluster_colors

Answer = dict[str, Any]


def setup(_: questions.Question) -> Answer:
    """Tell the page its board, limits and choices."""
    return {
        "width": board.WIDTH,
        "height": board.HEIGHT,
        "maxPoints": questions.MAX_POINTS,
        "maxK": questions.MAX_K,
        "maxM": questions.MAX_M,
        "maxRounds": questions.MAX_ROUNDS,
        "colors": (255 * cluster_colors(questions.MAX_K)).round().tolist(),
        "variants": {name: asdict(variant) for name, variant in VARIANTS.items()},
        "sets": {name: ready.title for name, ready in board.SETS.items()},
    }


def scatter(question: questions.Scatter) -> Answer:
    """Scatter points over the board."""
    return {"points": board.scatter(question.n, np.random.default_rng(question.seed)).tolist()}


def draw_set(question: questions.DrawSet) -> Answer:
    """Draw a ready-made set."""
    ready = board.SETS[question.name]
    points, groups = ready.draw(np.random.default_rng(question.seed))
    return {
        "points": points.tolist(),
        "groups": groups.tolist(),
        "k": ready.k,
        "lesson": ready.lesson,
    }


def random_means(question: questions.PlaceMeans) -> Answer:
    """Place means anywhere on the board."""
    return {"means": board.scatter(question.k, np.random.default_rng(question.seed)).tolist()}


def searched_means(question: questions.Fit) -> Answer:
    """Place means where the library's own search and fit leave them."""
    model = build(question.variant, question.m, n_clusters=question.k)
    return {"means": _on_board(model.fit(np.array(question.points)).cluster_centers_)}


def half_step(question: questions.HalfStep) -> Answer:
    """Describe the board after some half steps, or at the run's end if that comes sooner."""
    run = run_from(question.points, question.start, question.variant, question.m)
    steps, finished = run.first(question.step)
    # Updating the means leaves the memberships as they were, and with them field and formula.
    graded = next(step for step in reversed(steps) if step.updated == "memberships")
    selected, omega = question.selected, graded.learned.get("omega")
    return {
        "step": len(steps),
        "finished": finished,
        "trail": [question.start, *(_on_board(step.centers) for step in steps[1::2])],
        "objectives": [float(step.objective) for step in steps],
        "memberships": graded.memberships.round(4).ravel().tolist(),
        "sizes": graded.memberships.sum(axis=0).tolist(),
        "field": membership_field(graded, crisp=run.is_crisp),
        "reaches": None if omega is None else np.sqrt(omega).tolist(),
        "formula": None if selected is None else formula(run, graded, selected),
    }


def choose_k(question: questions.Clustering) -> Answer:
    """Run the library's search for k, and give its table for the charts."""
    settings = build(question.variant, question.m).get_params(deep=False)
    parts = {name: settings[name] for name in ("distance", "membership_rule") if name in settings}
    found = select_n_clusters(
        np.array(question.points), max_clusters=questions.MAX_K, random_state=0, **parts
    )
    # An elbow at k = 2 shows only beside the error at k = 1, which Calinski–Harabasz is built on.
    first, k, n = found.table.iloc[0], found.table.index[0], len(question.points)
    whole = first["objective"] * (1 + first["calinski_harabasz"] * (k - 1) / max(n - k, 1))
    return {
        "errorOfOne": float(whole) if k > 1 and whole > 0 else None,
        "choice": found.choice,
        "runnerUp": found.runner_up,
        "hasClusters": bool(found.has_clusters),
        "reason": found.reason,
        "candidates": found.table.index.tolist(),
        "columns": found.table.to_dict("list"),
    }


def _on_board(means: np.ndarray) -> list[list[float]]:
    """Keep means fit to come back as a start: rounding can push one just past the edge."""
    return means.clip(0, (board.WIDTH, board.HEIGHT)).tolist()
