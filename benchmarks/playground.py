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
    (2000, 3, "medoids", 2),
    (40, 3, "fcm", 2),
    (5000, 3, "fcm", 2),
]
CLICKS = 20

# The status line changes in the task that draws the board. A message posted from the next
# animation frame arrives once the browser has painted that frame.
STOPWATCH = """() => {
  let clicked, stop;
  const restart = () => { window.lap = new Promise((resolve) => { stop = resolve; }); };
  addEventListener("click", (event) => { clicked = event.timeStamp; restart(); }, true);
  const painted = new MessageChannel();
  painted.port1.onmessage = () => stop(performance.now() - clicked);
  new MutationObserver(() => requestAnimationFrame(() => painted.port2.postMessage(0)))
    .observe(document.getElementById("status"), { childList: true });
}"""


def time_clicks(browser, address, n, k, variant, m):
    """Return the milliseconds of each click, the first one first."""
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
    times = []
    while len(times) < CLICKS and "Converged" not in page.text_content("#status"):
        page.click("#update-means" if len(times) % 2 else "#update-memberships")
        times.append(page.evaluate("window.lap"))
    page.close()
    return times


def main():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        print("The playground's benchmark needs Chromium on the PATH.")
        return
    command = [Path(sys.executable).with_name("softmeans"), "playground", "--no-browser"]
    print("| Points | k | Variant | m | First click | Median | Slowest |")
    print("|---|---|---|---|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for case in CASES:
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    address = server.stdout.readline().split()[-1]
                    times = time_clicks(browser, address, *case)
                finally:
                    server.terminate()
            figures = [f"{ms:.0f} ms" for ms in (times[0], median(times), max(times))]
            print("|", " | ".join([*map(str, case), *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
