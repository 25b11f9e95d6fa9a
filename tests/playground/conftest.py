"""The real command on a free port, a way to ask it, and Chromium."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@dataclass
class Server:
    process: subprocess.Popen
    address: str

    @property
    def port(self):
        return urlsplit(self.address).port

    def request(self, method, path, body=None, headers=None):
        """Return the status, text and headers of the answer."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 60)) as line:
            line.request(method, path, body, headers or {})
            response = line.getresponse()
            return response.status, response.read().decode(), response.headers

    def ask(self, route, **question):
        status, text, _ = self.request("POST", f"/api/{route}", json.dumps(question))
        assert status == 200, text
        return json.loads(text)


@pytest.fixture(scope="session")
def launch(tmp_path_factory):
    """Start the command. It must end cleanly on Ctrl-C, and must not have logged a fault."""

    @contextlib.contextmanager
    def launched(*options, **environment):
        log = tmp_path_factory.mktemp("playground") / "stderr"
        with (
            log.open("w") as stderr,
            subprocess.Popen(
                [Path(sys.executable).with_name("softmeans"), "playground", *options],
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
                env=os.environ | environment,
                # A background job inherits a Ctrl-C that is ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process,
        ):
            try:
                announcement = process.stdout.readline()
                assert announcement, log.read_text()
                yield Server(process, announcement.split()[-1])
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 0, log.read_text()
        assert "Traceback" not in log.read_text()
        assert "Warning" not in log.read_text()

    return launched


@pytest.fixture(scope="session")
def server(launch):
    with launch("--no-browser") as started:
        yield started


# Playwright holds an event loop in this thread for as long as it lives, so it ends with its module.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("SOFTMEANS_REQUIRE_BROWSER") else pytest.skip
        give_up("The playground's browser tests need Chromium on the PATH (apt install chromium).")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, server):
    """Open tabs of the playground. None may raise an error or ask for anything from outside."""
    faults, contexts = [], []

    def opened(**options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(server.address) or faults.append(sent))
        page.goto(server.address)
        page.get_by_text("Exercise 1").wait_for()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
