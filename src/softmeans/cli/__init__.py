"""The `softmeans` command.

A command's module imports heavy libraries inside its function, so that `--help` answers at once.
"""

import atexit
import gc
import pkgutil
from functools import partial

import click

from softmeans.cli.errors import OneLineErrors

COMMANDS = {
    "table": "softmeans.cli.table:table",
    "image": "softmeans.cli.image:image",
    "signal": "softmeans.cli.signal:signal",
    "text": "softmeans.cli.text:text",
    "predict": "softmeans.cli.predict:predict",
    "playground": "softmeans.cli.playground:playground",
    "demo": "softmeans.cli.demo:demo",
}


class _Commands(OneLineErrors):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="softmeans")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Fuzzy clustering of tables, images, signals and documents."""
    # The libraries bring many objects that never become garbage. Searching them for cycles,
    # as they load and again at the exit, would take a third of a short run.
    ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
