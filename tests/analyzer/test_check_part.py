import numpy as np
import pytest
import textbook

from softmeans import check_part, parts


@pytest.mark.parametrize("name", [n for n in parts.BUILT_IN if not n.startswith(("Given", "Pre"))])
def test_our_parts_pass(name):
    partners = {"Medians": {"distance": "manhattan"}, "Likelihood": {"distance": parts.Gaussian()}}
    partners |= {"Identity": {"membership_rule": parts.Entropy()}}
    assert check_part(parts.BUILT_IN[name](), **partners.get(name, {})) is None


def transposed(X, C):
    return textbook.squared(X, C).T


def similarity(X, C):
    return 1 / (1 + textbook.squared(X, C))


def blockwise(X, C):
    return textbook.squared(X, C) + X.std()


def in_place(U, m):
    U **= m
    return U


def unnormalized(D, m):
    return 3 / (1 + D / 20)


def unweighted(X, W):
    return np.array([X[W.argmax(axis=1) == j].mean(axis=0) for j in range(W.shape[1])])


def unseeded(X, k, rng):
    return X[np.random.default_rng().choice(len(X), k, replace=False)]


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (transposed, r"shape \(3, 120\), where \(120, 3\)"),
        (similarity, "not nearest to itself"),
        (blockwise, "depends on the other rows"),
        (in_place, "in place"),
        (unnormalized, "sum to"),
        (textbook.fuzzy_memberships, "exactly on a center"),
        (unweighted, "weight 4"),
        (unseeded, "Two runs differ"),
        (lambda X, W: textbook.means(X, W) + 0.5, "centers raised the objective"),
        (lambda a, b: a, "Pass kind="),
    ],
)
def test_a_fault_is_named(part, words):
    with pytest.raises(ValueError, match=words):
        check_part(part)
