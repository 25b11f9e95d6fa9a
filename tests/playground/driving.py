"""Working the page as a user does, and reading what it shows."""

import re

import numpy as np
from playwright.sync_api import expect

expect.set_options(timeout=20_000)

WIDTH, HEIGHT = 120, 80
SEEDS = {"scatter": 1, "set": 2, "random-means": 3}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name, status):
    button(page, name).click()
    expect(page.locator("#status")).to_contain_text(status)


def draw(page, name, route):
    """Press a button that draws something at random, with a seed, and return what was drawn."""
    page.route(
        f"**/api/{route}",
        lambda held: held.continue_(post_data=held.request.post_data_json | {"seed": SEEDS[route]}),
        times=1,
    )
    with page.expect_response(f"**/api/{route}") as answered:
        button(page, name).click()
    return answered.value.json()


def prepare(page, points="Scatter points"):
    """Do the first two exercises."""
    drawn = draw(page, points, "scatter" if points == "Scatter points" else "set")
    expect(page.locator("#status")).to_contain_text("Exercise 2")
    means = draw(page, "Place random means", "random-means")["means"]
    expect(page.locator("#status")).to_contain_text("Exercise 3")
    return np.array(drawn["points"]), np.array(means)


def take_rounds(page, count):
    for number in range(1, count + 1):
        press(page, "Update memberships", f"Round {number}: memberships")
        press(page, "Update means", f"Round {number}: means")


def numbers(text):
    return [
        float(found) for found in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", text.replace("−", "-"))
    ]


def shown(page, selector):
    return np.array(numbers(" ".join(page.locator(selector).all_text_contents())))


def shown_means(page):
    return shown(page, "#means td:nth-child(-n+3)").reshape(-1, 2)


def select(page, index):
    page.fill("#selected", str(index + 1))
    expect(page.locator("#formula-title")).to_have_text(f"Memberships of point {index + 1}")


def on_screen(page, position):
    box = page.locator("#canvas").bounding_box()
    x, y = position
    return box["x"] + box["width"] * x / WIDTH, box["y"] + box["height"] * (1 - y / HEIGHT)


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=12)
    page.mouse.up()


def pixel(page, position):
    read = """(canvas, [x, y]) => [...canvas.getContext("2d")
        .getImageData(x * canvas.width, (1 - y) * canvas.height, 1, 1).data]"""
    return np.array(page.locator("#canvas").evaluate(read, list(position / (WIDTH, HEIGHT)))[:3])


def picture(page):
    return page.locator("#canvas").evaluate("canvas => canvas.toDataURL()")


def hold_next(page, route, **fields):
    """Keep the next request with these fields waiting. Return a function that lets it go on."""
    held = []

    def hold(sent):
        if held or not fields.items() <= sent.request.post_data_json.items():
            sent.fallback()
        else:
            held.append(sent)

    page.route(f"**/api/{route}", hold)

    def release():
        [waiting] = held
        with page.expect_request_finished(lambda request: request == waiting.request):
            waiting.continue_()
        page.wait_for_timeout(200)  # time enough to draw it, if the page were going to

    return release
