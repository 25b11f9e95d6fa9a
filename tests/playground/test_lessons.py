"""What the page says of its ready-made sets and variants is so."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from softmeans import FuzzyCMeans
from softmeans.playground.variants import VARIANTS


def run_out(server, drawn, start, variant):
    """Return the last means of a run, and its agreement with the groups that were drawn."""
    end = server.ask("step", points=drawn["points"], start=start, variant=variant, step=400)
    assert end["finished"]
    u = np.reshape(end["memberships"], (-1, len(start)))
    labels = np.column_stack([u, 1 - u.sum(axis=1)]).argmax(axis=1)
    return end["trail"][-1], adjusted_rand_score(drawn["groups"], labels)


@pytest.mark.parametrize("seed", range(100, 103))
@pytest.mark.parametrize(
    ("name", "cure"),
    [("unequal", "gath-geva"), ("long", "gustafson-kessel"), ("outliers", "noise")],
)
def test_fuzzy_c_means_fails_on_a_set_where_its_variant_wins(server, name, cure, seed):
    drawn = server.ask("set", name=name, seed=seed)
    assert VARIANTS[cure].title in drawn["lesson"]
    start = server.ask("random-means", k=drawn["k"], seed=seed)["means"]
    means, agreement = run_out(server, drawn, start, "fcm")
    assert agreement < 0.6
    if "Find best means" in drawn["lesson"]:
        means = server.ask("searched-means", points=drawn["points"], k=2, variant=cure)["means"]
    assert run_out(server, drawn, means, cure)[1] > 0.9


def test_expectation_maximization_gets_a_fair_start(server):
    drawn = server.ask("set", name="long", seed=100)
    panels = server.ask("compare", points=drawn["points"], groups=drawn["groups"], k=2)["panels"]
    assert [panel["agreement"] > 0.9 for panel in panels] == [False, False, True, False]


def test_the_choice_of_k_sets_strays_aside_under_a_noise_cluster(server):
    points = server.ask("set", name="outliers", seed=100)["points"]
    assert server.ask("choose-k", points=points, variant="noise")["choice"] == 2


@pytest.mark.parametrize("variant", VARIANTS)
def test_flat_boards_get_finite_answers(server, variant):
    for points in ([[1, 2]] * 6, [[x, 10] for x in range(6)], [[x, x] for x in range(6)]):
        asked = {"points": points, "variant": variant}
        answer = server.ask("step", **asked, start=[[1, 2], [70, 50]], step=9, selected=0)
        del answer["reaches"]
        assert "null" not in json.dumps(answer)
        assert server.ask("choose-k", **asked)["choice"] >= 1
        assert len(server.ask("compare", **asked, k=2)["panels"]) == 4


def test_gath_geva_explains_a_cluster_that_has_gone_flat(server):
    points = [[10, 10], [20, 20], [80, 50], [90, 40], [100, 60], [85, 65]]
    asked = {"points": points, "start": [[15, 15], [90, 55]], "variant": "gath-geva"}
    formula = server.ask("step", **asked, step=40, selected=0)["formula"]
    assert formula["volumes"][0] < 1e-3 * formula["volumes"][1]
    closeness = np.exp(-np.array(formula["logs"]))
    assert_allclose(closeness / closeness.sum(), formula["memberships"], rtol=1e-5)


def test_only_a_possibilistic_step_has_typicalities():
    points = np.array([[0.0], [1], [5]])
    step = next(FuzzyCMeans(2, m=2, random_state=0).steps(points))
    with pytest.raises(ValueError, match="omega"):
        step.typicalities(points)
