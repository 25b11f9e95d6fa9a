"""The web application: the page's files, one route for each question, and the guard."""

import mimetypes
from collections.abc import Callable, Container
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from softmeans.playground import comparison, lesson, questions

ANSWERS: dict[str, tuple[type[questions.Question], Callable[[Any], lesson.Answer]]] = {
    "setup": (questions.Question, lesson.setup),
    "scatter": (questions.Scatter, lesson.scatter),
    "set": (questions.DrawSet, lesson.draw_set),
    "random-means": (questions.PlaceMeans, lesson.random_means),
    "searched-means": (questions.Fit, lesson.searched_means),
    "step": (questions.HalfStep, lesson.half_step),
    "choose-k": (questions.Clustering, lesson.choose_k),
    "compare": (questions.Compare, comparison.compare),
}


def create_app(port: int) -> Starlette:
    """Build the application that answers at this port of the loopback address."""
    # Browsers refuse modules of any other type, and the Windows registry may name another.
    mimetypes.add_type("text/javascript", ".js")
    api = [Route(f"/{name}", _respond, methods=["POST"]) for name in ANSWERS]
    page = StaticFiles(packages=[("softmeans.playground", "static")], html=True)
    return Starlette(
        routes=[Mount("/api", routes=api), Mount("/", page)],
        middleware=[Middleware(_refuse_strangers, port=port)],
    )


def answer(name: str, body: bytes) -> bytes:
    """Answer one question, from JSON to JSON. A ValueError says what is wrong with it."""
    form, work = ANSWERS[name]
    try:
        question = form.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))[:80]
        reason = fault["msg"].removeprefix("Value error, ").replace("Tuple", "List")
        raise ValueError(f"{where}: {reason}" if where else reason) from None
    return to_json(work(question), inf_nan_mode="null")


async def _respond(request: Request) -> Response:
    name = request.url.path.removeprefix("/api/")
    try:
        content = await run_in_threadpool(answer, name, await _read(request))
    except ValueError as error:
        raise HTTPException(422, str(error)) from None
    except ClientDisconnect:
        raise HTTPException(400, "The request ended before its body did.") from None
    return Response(content, media_type="application/json")


async def _read(request: Request) -> bytes:
    too_large = HTTPException(413, f"A request may hold at most {questions.MAX_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > questions.MAX_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > questions.MAX_BYTES:
            raise too_large
    return bytes(body)


def _refuse_strangers(app: ASGIApp, port: int) -> ASGIApp:
    """Keep other sites' pages out: they send their own Origin, or by DNS rebinding their Host."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
    origins = {None, *(f"http://{host}" for host in hosts)}
    allowed: dict[str, Container[str | None]] = {"host": hosts, "origin": origins}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        for name, values in allowed.items():
            if headers.get(name) not in values:
                reason = f"Foreign {name.title()}: open the playground at http://127.0.0.1:{port}/"
                return await PlainTextResponse(reason, 403)(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
