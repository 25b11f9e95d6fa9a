"""Each variant's formula as the page typesets it: worked out, and set against its definition."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playground.driving import prepare, press, select, shown
from playground.textbook import distances, update_means, update_memberships
from playwright.sync_api import expect

M = 1.7

# Reads typeset lines as text, with fractions and powers written as in Python.
READ = """(lines) => {
  const inner = (node) => [...node.childNodes].map(read).join("");
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.matches(".fraction")) return `((${read(node.firstChild)})/(${read(node.lastChild)}))`;
    return node.matches("sup") ? `**(${inner(node)})` : inner(node);
  };
  return lines.map(read);
}"""


def worked_out(page, letter):
    """Return the value of each line's formula, and the result that the line gives for it."""
    signs = str.maketrans("÷×−[]{}", "/*-()()")
    lines = page.locator(f"[data-letter={letter}] .filled .math").evaluate_all(READ)
    sides = [line.translate(signs).split("=")[1:] for line in lines]
    return np.array([[eval(side[end], vars(math).copy()) for end in (0, -1)] for side in sides]).T


def shares(dissimilarities):
    closeness = dissimilarities ** (-1 / (M - 1))
    return closeness / closeness.sum(axis=1, keepdims=True)


def mahalanobis(points, u):
    """After an update of the means: the squared distances, and each covariance's √det."""
    gaps = points[:, None] - update_means(points, u, M)
    covariances = np.einsum("ij,ija,ijb->jab", u**M / (u**M).sum(axis=0), gaps, gaps)
    squares = np.einsum("ija,jab,ijb->ij", gaps, np.linalg.inv(covariances), gaps)
    return squares, np.sqrt(np.linalg.det(covariances))


def polynomial(squares, beta=0.5):
    for count in range(len(squares), 0, -1):
        nearest = np.sort(squares)[:count]
        u = ((1 + (count - 1) * beta) / (squares * (1 / nearest).sum()) - beta) / (1 - beta)
        if (u > 0).sum() == count:
            return u.clip(0)
    raise AssertionError


def begin(page, server, variant):
    """Update the memberships once. Return the points, the means and the server's first answer."""
    page.fill("#m", str(M))
    page.select_option("#variant", variant)
    points, means = prepare(page, "Blobs")
    press(page, "Update memberships", "Round 1")
    question = {"points": points.tolist(), "start": means.tolist(), "variant": variant, "m": M}
    return points, means, server.ask("step", **question, step=1, selected=0)


def check(page, expected):
    """At the fuzziest point and the surest, the formula gives its result, and that is right."""
    for i in (expected.max(axis=1).argmin(), expected.max(axis=1).argmax()):
        select(page, i)
        values, results = worked_out(page, "u")
        assert_allclose(results, expected[i], atol=5.1e-4)
        assert_allclose(values, results, atol=4e-3)  # its numbers have four digits


@pytest.mark.parametrize(
    "variant", ["medoids", "manhattan", "kernel", "noise", "entropy", "polynomial"]
)
def test_a_formula_from_the_means_alone(page, server, variant):
    points, means, answer = begin(page, server, variant)
    squares, scales = distances(points, means) ** 2, answer["formula"]
    match variant:
        case "medoids":
            expected = shares(squares)
        case "manhattan":
            expected = shares(np.abs(points[:, None] - means).sum(axis=2))
        case "kernel":
            expected = shares(2 - 2 * np.exp(-squares / (2 * points.var(axis=0).sum())))
        case "noise":
            expected = shares(np.insert(squares, 3, scales["delta"] ** 2, axis=1))[:, :3]
        case "entropy":
            expected = np.exp(-squares / scales["temperature"])
            expected /= expected.sum(axis=1, keepdims=True)
        case "polynomial":
            expected = np.array([polynomial(row) for row in squares])
    check(page, expected)
    expect(page.locator("#m")).to_be_enabled(enabled=variant not in ("entropy", "polynomial"))


@pytest.mark.parametrize("variant", ["gustafson-kessel", "gath-geva"])
def test_a_formula_with_learned_shapes(page, server, variant):
    points, _, answer = begin(page, server, variant)
    press(page, "Update means", "Round 1: means")
    press(page, "Update memberships", "Round 2")
    u = np.reshape(answer["memberships"], (-1, 3))
    squares, volumes = mahalanobis(points, u)
    if variant == "gustafson-kessel":
        check(page, shares(volumes * squares))
    else:
        priors = (u**M).sum(axis=0) / (u**M).sum()
        check(page, shares(volumes / priors * np.exp(squares / 2)))
        assert_allclose(*np.log(worked_out(page, "D")), rtol=2e-3)


@pytest.mark.parametrize(("variant", "base"), [("possibilistic", M), ("possibilistic-fuzzy", 2)])
def test_typicalities_come_in_the_second_stage(page, server, variant, base):
    points, means, _ = begin(page, server, variant)
    select(page, 0)
    expect(page.locator("[data-letter=t]")).to_have_count(0)
    press(page, "Find best means", "Converged")
    for _ in range(300):
        means = update_means(points, u := update_memberships(points, means, M), M)
    omega = (u**M * distances(points, means) ** 2).sum(axis=0) / (u**M).sum(axis=0)
    shown_omega = shown(page, "[data-letter=t] .filled .below")
    assert_allclose(np.sort(shown_omega), np.sort(omega), rtol=2e-3)
    assert_allclose(shown(page, "[data-letter=t] .filled .group > sup"), 1 / (base - 1), rtol=1e-3)
    for letter in "ut":
        assert_allclose(*worked_out(page, letter), atol=2e-3)


def test_a_point_on_a_mean_belongs_to_it_alone(page, server):
    points, means, _ = begin(page, server, "medoids")
    press(page, "Update means", "Round 1: means")
    press(page, "Update memberships", "Round 2")
    weights = update_memberships(points, means, M)[:, 0] ** M
    select(page, (weights @ distances(points, points) ** 2).argmin())
    expect(page.locator("#formula")).to_contain_text("The point lies on a mean")
    assert shown(page, ".filled b").tolist() == [1, 0, 0]
