"""Every failure of a command becomes one line on standard error."""

import os
import re
from typing import Any

import click


class OneLineErrors(click.Group):
    """A group of commands that show no traceback, unless SOFTMEANS_DEBUG is set."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            message = one_line(f"{error.format_message()} See '{command} --help'.")
            raise click.UsageError(message) from error
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("SOFTMEANS_DEBUG"):
                raise
            raise click.ClickException(one_line(_explain(error))) from error


def printable(text: str) -> str:
    """Defuse control characters, with which a file's text could steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def one_line(text: str) -> str:
    """Join the lines of a message."""
    return printable(" ".join(text.split()))


def _explain(error: Exception) -> str:
    match error:
        case FileNotFoundError(filename=str(path)):
            return f"There is no file {path}. Check its name and folder."
        case OSError(errno=int(code)) if code > 0:
            place = f"{error.filename}: " if error.filename else ""
            return " ".join([f"{place}{os.strerror(code)}.", *getattr(error, "__notes__", [])])
        case MemoryError():
            return "The memory ran out. Try less input, or a larger machine."
        case ValueError() | OSError() | ImportError():
            return str(error)
    return (
        f"{type(error).__name__}: {error}. This is a fault in softmeans; "
        "set SOFTMEANS_DEBUG=1 to see where."
    )
