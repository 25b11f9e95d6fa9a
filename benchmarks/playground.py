"""Time the playground's half steps in Chromium, from the click to the drawn frame."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

# (points, k, variant, m). Each case gets a new server, so its first click is the server's first.
CASES = [
    (2000, 3, "fcm", 2),
    (2000, 3, "fcm", 1.3),
    (2000, 12, "fcm", 2),
    (2000, 3, "gustafson-kessel", 2),
    (2000, 3, "noise", 2),
    (40, 3, "fcm", 2),
    (5000, 3, "fcm", 2),
]
CLICKS = 16
PAUSE_MS = 200  # between clicks, as fast as a person repeats them

# The chart changes in the task that draws the board. A message posted from the next
# animation frame arrives once the browser has painted that frame.
STOPWATCH = """() => {
  let clicked, stop;
  const restart = () => { window.lap = new Promise((resolve) => { stop = resolve; }); };
  for (const kind of ["click", "keydown"]) {
    addEventListener(kind, (event) => { clicked = event.timeStamp; restart(); }, true);
  }
  const painted = new MessageChannel();
  painted.port1.onmessage = () => stop(performance.now() - clicked);
  new MutationObserver(() => requestAnimationFrame(() => painted.port2.postMessage(0)))
    .observe(document.getElementById("objective-chart"), { childList: true });
}"""


def time_clicks(browser, address, n, k, variant, m):
    """Return the milliseconds of each half step, and of each move of the slider for m."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(address)
    page.select_option("#variant", variant)
    page.fill("#m", str(m))
    page.fill("#n", str(n))
    page.click("#scatter")
    page.fill("#k", str(k))
    page.click("#place")
    expect(page.locator("#means tr")).to_have_count(k)
    page.evaluate(STOPWATCH)

    def lap(action, *arguments):
        page.wait_for_timeout(PAUSE_MS)
        action(*arguments)
        return page.evaluate("window.lap")

    forward = []
    while len(forward) < CLICKS and "Converged" not in page.text_content("#status"):
        half = "means" if len(forward) % 2 else "memberships"
        forward.append(lap(page.click, f"#update-{half}"))
    moves = [lap(page.press, "#m", "ArrowRight") for _ in range(CLICKS // 2)]
    page.close()
    return forward, moves


def main():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        print("The playground's benchmark needs Chromium on the PATH.")
        return
    command = [Path(sys.executable).with_name("softmeans"), "playground", "--no-browser"]
    print("From click to painted frame; the target is 50 ms with 2,000 points. The page asks for")
    print("the next half step ahead of the click, while a change of m waits for the server.\n")
    print("| Points | k | Variant | m | First click | Median | Slowest | Change of m, median |")
    print("|---|---|---|---|---|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for case in CASES:
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    address = server.stdout.readline().split()[-1]
                    times, moves = time_clicks(browser, address, *case)
                finally:
                    server.terminate()
            laps = times[0], median(times), max(times), median(moves)
            figures = [f"{ms:.0f} ms" for ms in laps]
            print("|", " | ".join([*map(str, case), *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
