"""The command, its guard and its limits."""

import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from softmeans.cli import main
from softmeans.playground import listen

POINTS = [[10, 10], [20, 12], [90, 60], [100, 70]]
STEP = {"points": POINTS, "start": [[30, 30], [60, 40]], "step": 1}


def test_it_listens_on_loopback_at_a_free_port():
    with listen() as one, listen() as other:
        assert one.getsockname()[0] == "127.0.0.1"
        assert one.getsockname()[1] != other.getsockname()[1]


def test_it_takes_the_given_port_and_opens_the_browser(launch, tmp_path):
    opened = tmp_path / "opened"
    browser = tmp_path / "browser"
    browser.write_text(
        f"#!{sys.executable}\nimport sys\nopen({str(opened)!r}, 'w').write(sys.argv[1])"
    )
    browser.chmod(0o755)
    with listen() as free:
        port = free.getsockname()[1]
    with launch("--port", str(port), BROWSER=str(browser)) as server:
        assert server.address == f"http://127.0.0.1:{port}/"
        assert server.request("GET", "/")[0] == 200
        deadline = time.monotonic() + 30
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert opened.read_text() == server.address


def test_a_taken_port_is_one_line_with_the_cure():
    with listen() as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["playground", "--port", str(port)])
    assert result.exit_code != 0
    [line] = result.stderr.splitlines()
    assert f"port {port}" in line
    assert "--port" in line


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = CliRunner().invoke(main, ["playground"])
    assert result.exit_code != 0
    [line] = result.stderr.splitlines()
    assert line.endswith('pip install "softmeans[playground]"')


def test_the_page_may_load_nothing_from_outside(server):
    status, text, headers = server.request("GET", "/")
    assert status == 200
    assert "Update memberships" in text
    assert "default-src 'self'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(("method", "path"), [("GET", "/"), ("POST", "/api/setup")])
@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Host", "elsewhere.example:{port}"),
        ("Host", "localhost.elsewhere.example:{port}"),
        ("Host", "127.0.0.1"),
        ("Origin", "http://elsewhere.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "http://127.0.0.1:{port}.elsewhere.example"),
        ("Origin", "null"),
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, method, path, header, value):
    status, text, _ = server.request(method, path, "{}", {header: value.format(port=server.port)})
    assert status == 403
    assert f"Foreign {header}" in text


def test_localhost_is_no_stranger(server):
    host = f"localhost:{server.port}"
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert server.request("POST", "/api/setup", "{}", headers)[0] == 200


BAD_QUESTIONS = [
    ("step", "", "Invalid JSON"),
    ("step", '{"points": [[1, 2]', "Invalid JSON"),
    ("step", b"\xff\xfe", "Invalid JSON"),
    ("step", "[" * 100_000, "Invalid JSON"),
    ("step", [], "object"),
    ("step", {}, "points: Field required"),
    ("step", STEP | {"points": []}, "at least 1"),
    ("step", STEP | {"points": [[1, 2]] * 5001}, "at most 5000"),
    ("step", STEP | {"points": [[1, 2, 3]]}, "points.0"),
    ("step", STEP | {"points": [["1", 2]]}, "points.0.0"),
    ("step", STEP | {"points": [[1, float("nan")]]}, "finite"),
    ("step", STEP | {"points": [[1, 1e300]]}, "less than or equal to 80"),
    ("step", STEP | {"points": [[1, 2]]}, "2 clusters need at least 2 points"),
    ("step", STEP | {"start": [[1, 2]] * 13}, "at most 12"),
    ("step", STEP | {"m": 0.5}, "m: "),
    ("step", STEP | {"m": 1e9}, "m: "),
    ("step", STEP | {"m": 1, "variant": "possibilistic"}, "an m of at least 1.05"),
    ("step", STEP | {"step": 10**9}, "step: "),
    ("step", STEP | {"selected": 4}, "past the 4 points"),
    ("step", STEP | {"variant": "magic"}, "one of fcm"),
    ("step", STEP | {"colour": "red"}, "colour"),
    ("scatter", {"n": 5001}, "5000"),
    ("scatter", {"n": True}, "integer"),
    ("scatter", {"n": 5, "seed": -1}, "seed"),
    ("set", {"name": "moons"}, "one of blobs"),
    ("random-means", {"k": 13}, "12"),
    ("searched-means", {"points": POINTS, "k": 5}, "Add points or lower k"),
    ("compare", {"points": POINTS, "k": 1}, "Raise k"),
    ("compare", {"points": POINTS, "k": 2, "groups": [0]}, "1 groups for 4 points"),
    ("choose-k", {"points": [[1, 2]] * 5001}, "at most 5000 items"),
]


@pytest.mark.parametrize(
    ("route", "body", "reason"), BAD_QUESTIONS, ids=[reason for *_, reason in BAD_QUESTIONS]
)
def test_a_bad_question_gets_its_reason_and_the_server_goes_on(server, route, body, reason):
    body = body if isinstance(body, str | bytes) else json.dumps(body)
    status, text, _ = server.request("POST", f"/api/{route}", body)
    assert status == 422
    assert reason in text
    assert len(text) < 300
    assert server.ask("step", **STEP)["step"] == 1


def test_a_body_past_the_limit_is_refused_before_it_is_sent(server):
    status, text, _ = server.request("POST", "/api/step", headers={"Content-Length": str(10**10)})
    assert (status, text) == (413, "A request may hold at most 500,000 bytes.")


def test_a_body_of_unstated_length_has_the_same_limit(server):
    assert server.request("POST", "/api/step", iter([b" " * 100_001] * 5))[0] == 413


@pytest.mark.parametrize(
    ("method", "path", "expected"),
    [("GET", "/api/step", 405), ("POST", "/api/other", 404), ("GET", "/../app.py", 404)],
)
def test_only_the_page_and_its_questions_are_served(server, method, path, expected):
    assert server.request(method, path)[0] == expected


def test_a_request_that_stalls_or_breaks_off_holds_up_no_other(server):
    with socket.create_connection(("127.0.0.1", server.port)) as stalled:
        head = f"POST /api/step HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nContent-Length: 99"
        stalled.sendall(f"{head}\r\n\r\n{{".encode())
        assert server.ask("step", **STEP)["step"] == 1
    assert server.ask("step", **STEP)["step"] == 1


def test_an_answer_does_not_depend_on_what_else_is_asked(server):
    points = server.ask("scatter", n=200, seed=0)["points"]
    # More runs than the server remembers, with their steps out of order and at the same time.
    questions = [
        {"points": points, "start": points[:3], "m": m, "step": step}
        for m in (1.5, 2, 2.5, 3, 3.5, 4)
        for step in (1, 2, 3, 8)
    ]
    in_turn = [server.ask("step", **question) for question in questions]
    with ThreadPoolExecutor(6) as pool:
        at_once = list(pool.map(lambda question: server.ask("step", **question), questions[::-1]))
    assert at_once[::-1] == in_turn
