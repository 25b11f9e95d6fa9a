"""The page in real Chromium. What it shows is checked against the lecture's formulas."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playground.driving import (
    HEIGHT,
    PHONE,
    WIDTH,
    button,
    drag,
    draw,
    hold_next,
    on_screen,
    picture,
    pixel,
    prepare,
    press,
    select,
    shown,
    shown_means,
    take_rounds,
)
from playground.textbook import distances, objective, update_means, update_memberships
from playwright.sync_api import expect


@pytest.mark.parametrize(("n", "k", "m"), [(None, None, 2), (75, 5, 1.6)])
def test_the_three_exercises(page, n, k, m):
    if n:
        page.get_by_label("Number of points").fill(str(n))
        page.get_by_label("Number of means").fill(str(k))
        page.get_by_label("Fuzziness").fill(str(m))
    expect(button(page, "Update memberships")).to_be_disabled()
    points, means = prepare(page)
    assert (points.shape, means.shape) == ((n or 40, 2), (k or 3, 2))
    expect(page.locator("#count")).to_have_text(f"{n or 40} points")
    assert_allclose(shown_means(page), means, atol=0.0051)

    for number in (1, 2, 3):
        expect(button(page, "Update means")).to_be_disabled()
        press(page, "Update memberships", f"Round {number}: memberships")
        u, d = update_memberships(points, means, m), distances(points, means)
        assert_allclose(shown_means(page), means, atol=0.0051)
        assert_allclose(shown(page, "#objective"), objective(points, u, means, m), rtol=1e-6)
        assert_allclose(shown(page, "#means td:last-child"), u.sum(axis=0), atol=0.051)

        i = 7 * number
        select(page, i)
        assert_allclose(shown(page, ".filled .above"), np.repeat(d[i], len(means)), rtol=5.1e-4)
        assert_allclose(shown(page, ".filled .below"), np.tile(d[i], len(means)), rtol=5.1e-4)
        assert_allclose(shown(page, ".filled sup"), 2 / (m - 1), rtol=5.1e-4)
        assert_allclose(shown(page, ".filled b"), u[i], atol=5.1e-4)

        press(page, "Update means", f"Round {number}: means")
        means = update_means(points, u, m)
        assert_allclose(shown_means(page), means, atol=0.0051)
        assert_allclose(shown(page, "#objective"), objective(points, u, means, m), rtol=1e-6)
        assert_allclose(shown(page, ".filled b"), u[i], atol=5.1e-4)
        expect(page.locator("#objective-chart circle")).to_have_count(2 * number)


def test_points_blend_their_colors_over_a_field(page, server):
    points, means = prepare(page)
    press(page, "Update memberships", "Round 1")
    colors = np.array(server.ask("setup")["colors"][:3])
    blends = update_memberships(points, means) @ colors
    uncovered = np.sort(distances(points, np.vstack([points, means])))[:, 1] > 5
    assert uncovered.sum() > 15
    for point, blend in zip(points[uncovered], blends[uncovered], strict=True):
        assert_allclose(pixel(page, point), blend, atol=2)
    for mean, color in zip(means, colors, strict=True):
        inward = (WIDTH / 2, HEIGHT / 2) - mean
        tint = 255 - pixel(page, mean + 4 * inward / np.linalg.norm(inward))
        assert np.corrcoef(tint, 255 - color)[0, 1] > 0.99


def test_a_mean_leaves_a_trail(page):
    points, means = prepare(page)
    take_rounds(page, 1)
    moved = update_means(points, update_memberships(points, means))
    far = np.linalg.norm(moved - means, axis=1).argmax()
    midway = (means[far] + moved[far]) / 2
    assert min(pixel(page, midway + np.array([0, up])).max() for up in (-0.15, 0, 0.15)) < 120


def test_step_back_and_reset(page):
    _, means = prepare(page)
    before = picture(page)
    take_rounds(page, 1)
    after_one = picture(page), page.text_content("#objective")
    press(page, "Update memberships", "Round 2: memberships")
    assert picture(page) != after_one[0]
    press(page, "Step back", "Round 1: means")
    assert (picture(page), page.text_content("#objective")) == after_one
    press(page, "Reset", "Exercise 3")
    assert picture(page) == before
    assert_allclose(shown_means(page), means, atol=0.0051)
    press(page, "Clear", "Exercise 1")
    press(page, "Step back", "Exercise 3")
    assert picture(page) == before


def test_run_pauses_and_ends_where_the_lecture_does(page):
    points, means = prepare(page, "Blobs")
    press(page, "Run", "Round")
    button(page, "Pause").click()
    page.wait_for_timeout(300)
    paused = page.text_content("#status")
    page.wait_for_timeout(700)
    assert page.text_content("#status") == paused
    press(page, "Run", "Converged")
    for _ in range(200):
        means = update_means(points, update_memberships(points, means))
    assert_allclose(shown_means(page), means, atol=0.2)
    expect(button(page, "Run")).to_be_disabled()
    assert (np.diff(shown(page, "#objective-chart title")[1::2]) <= 0).all()


def test_the_slider_regrades_the_points_down_to_k_means(page):
    points, means = prepare(page)
    take_rounds(page, 1)
    means = update_means(points, update_memberships(points, means))
    select(page, 3)
    page.fill("#m", "3")
    expect(page.locator(".filled sup").first).to_have_text("1")
    assert_allclose(shown(page, ".filled b"), update_memberships(points, means, 3)[3], atol=5.1e-4)

    page.fill("#m", "1")
    expect(page.locator("#formula")).to_contain_text("At m = 1")
    nearest = distances(points, means).argmin(axis=1)
    assert_allclose(shown(page, ".filled b"), np.eye(3)[nearest[3]])
    press(page, "Update means", "means updated")
    lloyd = [points[nearest == j].mean(axis=0) for j in range(3)]
    assert_allclose(shown_means(page), lloyd, atol=0.0051)


def test_clicking_adds_or_selects_and_dragging_paints(page):
    page.mouse.click(*on_screen(page, (30, 20)))
    expect(page.locator("#count")).to_have_text("1 point")
    drag(page, (60, 60), (100, 50))
    expect(page.locator("#count")).to_have_text(re.compile(r"\d\d points"))
    press(page, "Place random means", "Exercise 3")
    press(page, "Update memberships", "Round 1")
    page.locator("#canvas").click(position={"x": 3, "y": 3})
    press(page, "Step back", "Round 1")
    press(page, "Step back", "Exercise 3")
    press(page, "Step back", "Exercise 2")
    page.mouse.click(*on_screen(page, (30, 20)))
    expect(page.locator("#selected")).to_have_value("1")
    button(page, "Step back").click()
    expect(page.locator("#count")).to_have_text("1 point")


def test_dragging_a_mean_regrades_the_points(page):
    points, means = prepare(page)
    press(page, "Update memberships", "Round 1")
    page.mouse.click(*on_screen(page, points[5]))
    expect(page.locator("#formula")).to_contain_text(f"The point is at ({points[5, 0]:g}, ")
    drag(page, means[1], (45, 35))
    expect(page.locator("#handles button").nth(1)).to_have_accessible_name("Mean 2 at 45.0, 35.0")
    means[1] = shown_means(page)[1]
    assert_allclose(shown_means(page), means, atol=0.0051)
    assert_allclose(shown(page, ".filled b"), update_memberships(points, means)[5], atol=5.1e-4)


def test_choose_k_for_me(page):
    page.fill("#k", "7")
    points = np.array(draw(page, "Blobs", "set")["points"])
    expect(page.locator("#k")).to_have_value("3")
    page.fill("#k", "7")
    press(page, "Choose k for me", "Converged")
    expect(page.locator("#k-verdict")).to_contain_text("k = 3")
    expect(page.locator("#k")).to_have_value("3")
    expect(page.locator("#means tr")).to_have_count(3)
    for chart in ("Elbow", "Calinski–Harabasz"):
        expect(page.get_by_role("img", name=re.compile(f"^{chart}"))).to_be_visible()
    first_dot = shown(page, "#k-charts figure:first-child title")[:2]
    assert_allclose(first_dot, [1, len(points) * points.var(axis=0).sum()], rtol=1e-5)

    page.fill("#n", "500")
    draw(page, "Scatter points", "scatter")
    expect(page.locator("#choosing")).to_be_hidden()
    button(page, "Choose k for me").click()
    expect(page.locator("#k-verdict")).to_contain_text("no real clusters")


def test_the_other_algorithms_follow_the_variant(page):
    draw(page, "Long clusters", "set")
    button(page, "Compare").click()
    titles = ["Fuzzy c-means", "k-means", "Expectation–maximization", "Hierarchical (Ward)"]
    expect(page.locator("#panels b")).to_have_text(titles)
    assert shown(page, "#panels .note")[0] < 0.3
    page.select_option("#variant", label="Gustafson–Kessel")
    expect(page.locator("#panels b").first).to_have_text("Gustafson–Kessel")
    assert shown(page, "#panels .note")[0] > 0.95


def test_a_late_answer_never_draws_over_a_newer_one(page):
    release, release_third = (hold_next(page, "step", step=step) for step in (1, 3))
    prepare(page)
    button(page, "Update memberships").click()
    press(page, "Update means", "Round 1: means")
    newer = picture(page)
    release()
    assert page.text_content("#status") == "Round 1: means updated"
    assert picture(page) == newer

    button(page, "Update memberships").click()
    press(page, "Clear", "Exercise 1")
    release_third()
    assert page.text_content("#count") == "0 points"


def test_the_next_step_is_asked_for_ahead_and_dropped_after_a_change(page):
    with page.expect_response("**/api/step"):
        points, means = prepare(page)
    page.route("**/api/step", lambda held: held.abort())
    press(page, "Update memberships", "Round 1")
    press(page, "Reset", "Exercise 3")
    page.unroute("**/api/step")
    page.fill("#m", "3")
    press(page, "Update memberships", "Round 1")
    sizes = update_memberships(points, means, 3).sum(axis=0)
    assert_allclose(shown(page, "#means td:last-child"), sizes, atol=0.051)


def test_a_late_choice_of_k_leaves_newer_points_alone(page):
    draw(page, "Blobs", "set")
    release = hold_next(page, "choose-k")
    button(page, "Choose k for me").click()
    button(page, "Scatter points").click()
    expect(page.locator("#count")).to_have_text("40 points")
    release()
    expect(page.locator("#choosing")).to_be_hidden()
    expect(page.locator("#status")).to_contain_text("Exercise 2")


def test_two_tabs_keep_to_themselves(open_page):
    one, other = open_page(), open_page()
    points, means = prepare(one)
    press(one, "Update memberships", "Round 1")
    other.fill("#m", "4")
    prepare(other, "Outliers")
    take_rounds(other, 2)
    press(one, "Update means", "Round 1: means")
    expected = update_means(points, update_memberships(points, means))
    assert_allclose(shown_means(one), expected, atol=0.0051)


def test_the_keyboard_alone_does_the_exercises(page):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    for selector, status in [
        ("#scatter", "Exercise 2"),
        ("#place", "Exercise 3"),
        ("#update-memberships", "Round 1: memberships"),
        ("#update-means", "Round 1: means"),
    ]:
        tab_to(selector)
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text(status)
    for key, status in [("n", "Round 2: memberships"), ("b", "Round 1: means")]:
        page.keyboard.press(key)
        expect(page.locator("#status")).to_contain_text(status)

    tab_to("#handles button")
    before = shown_means(page)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#status")).to_contain_text("Round 1: memberships")
    assert_allclose(shown_means(page) - before, [[0, 2], [0, 0], [0, 0]], atol=0.011)

    press(page, "Clear", "Exercise 1")
    tab_to("#canvas")
    for key in ("Enter", "ArrowLeft", "ArrowLeft", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#count")).to_have_text("2 points")
    expect(page.locator("#selected")).to_have_value("2")


def test_a_phone_needs_no_sideways_scrolling(open_page):
    page = open_page(**PHONE)
    page.touchscreen.tap(*on_screen(page, (60, 40)))
    expect(page.locator("#count")).to_have_text("1 point")
    draw(page, "Blobs", "set")
    press(page, "Choose k for me", "Converged")
    page.fill("#k", "12")
    press(page, "Place random means", "Exercise 3")
    take_rounds(page, 1)
    expect(page.locator("#canvas")).to_be_in_viewport(ratio=1)
    select(page, 0)
    button(page, "Compare").tap()
    expect(page.locator("#panels canvas")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_each_cluster_has_its_own_shape_and_number(page):
    page.fill("#k", "12")
    prepare(page)
    outlines = [shape.get_attribute("points") for shape in page.locator("#means polygon").all()]
    assert len(set(outlines)) == 12
    assert shown(page, "#means th").tolist() == list(range(1, 13))


def test_a_refusal_is_shown_and_the_page_goes_on(page):
    page.fill("#n", "2")
    prepare(page)
    button(page, "Update memberships").click()
    expect(page.get_by_role("alert")).to_contain_text("3 clusters need at least 3 points")
    page.mouse.click(*on_screen(page, (20, 10)))
    press(page, "Update memberships", "Round 1")
    expect(page.locator("#error")).to_be_hidden()

    page.route("**/api/step", lambda held: held.abort())
    press(page, "Reset", "Exercise 3")
    page.fill("#m", "3")
    button(page, "Update memberships").click()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute("**/api/step")
    press(page, "Update memberships", "Round 1")


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_a_projector_shows_the_whole_lesson_at_once(open_page, size):
    page = open_page(viewport=dict(zip(("width", "height"), size, strict=True)))
    prepare(page, "Blobs")
    take_rounds(page, 1)
    select(page, 0)
    for part in ("header", "#canvas", "#reset", "#objective-chart", "#means", "#formula"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
