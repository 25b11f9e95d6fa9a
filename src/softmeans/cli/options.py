"""The options that the clustering commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from softmeans.analyzer.methods import METHODS

Command = Callable[..., Any]


class _NumberOrAuto(click.ParamType):
    def __init__(self, name: str, number: type) -> None:
        self.name, self.number = name, number

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower() == "auto":
            return "auto"
        try:
            if 1 <= self.number(value) < float("inf"):
                return self.number(value)
        except ValueError:
            pass
        raise click.BadParameter(f"{value!r} is neither 'auto' nor a {self.name} of at least 1.")


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add_options(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


# Passed on as n_clusters, m, method and random_state, which every ready-made model takes.
analyzer_options = _together(
    click.option(
        "-k",
        "--clusters",
        "n_clusters",
        type=_NumberOrAuto("whole number", int),
        metavar="N",
        default="auto",
        help="Number of clusters.  [default: chosen from the data]",
    ),
    click.option(
        "-m",
        "m",
        type=_NumberOrAuto("number", float),
        metavar="M",
        default="auto",
        help="Fuzziness, from 1 (hard) up.  [default: chosen from the data]",
    ),
    click.option(
        "--method",
        type=click.Choice(list(METHODS), case_sensitive=False),
        metavar="NAME",
        default="fcm",
        show_default=True,
        help=f"One of {', '.join(METHODS)}.",
    ),
    click.option(
        "--seed",
        "random_state",
        type=click.IntRange(0, 2**32 - 1),
        metavar="N",
        default=0,
        help="Seed of the random start.  [default: 0]",
    ),
)

# Passed on as columns and exclude.
column_options = _together(
    click.option(
        "--columns",
        multiple=True,
        metavar="A,B",
        help="Cluster these columns.  [default: all measurements]",
    ),
    click.option("--exclude", multiple=True, metavar="A,B", help="Leave these columns out."),
)

# Passed on as sheet, header and decimal, which `read_table` takes.
reading_options = _together(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether a row names the columns.  [default: detected]",
    ),
    click.option(
        "--decimal",
        type=click.Choice([".", ","]),
        help="The decimal mark in numbers like 1,234.  [default: detected]",
    ),
)

# Passed on as out, as_json and force, which `run` takes.
output_options = _together(
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Folder for the results.  [default: a new one, named after the input]",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object."),
    click.option("--force", is_flag=True, help="Replace earlier results in the --out folder."),
)
