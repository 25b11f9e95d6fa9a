"""Outputs that appear whole or not at all, and replace nothing unasked."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

StrPath = str | os.PathLike[str]


def fresh_folder(name: str) -> Path:
    """Return the first of `name`, `name-2`, ... that is not in the current folder yet."""
    candidates = (name if number == 1 else f"{name}-{number}" for number in itertools.count(1))
    return Path(next(path for path in candidates if not os.path.lexists(path)))


def check_folder(folder: StrPath, names: Iterable[str], *, force: bool) -> None:
    """Raise unless files called `names` may be written to `folder`."""
    folder = Path(folder)
    existing = _nearest_existing(folder)
    if not existing.is_dir():
        raise NotADirectoryError(f"{existing} is a file, not a folder. Name another folder.")
    if not os.access(existing, os.W_OK):
        raise PermissionError(f"You may not write to {existing}. Name another folder.")
    for path in (folder / name for name in names):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder, in the way of a file of that name.")
        if os.path.lexists(path) and not force:
            raise FileExistsError(
                f"{path} exists already. Write elsewhere, or replace it with --force "
                "(force=True in Python)."
            )


@contextmanager
def output_folder(folder: StrPath, *, force: bool = False) -> Iterator[Path]:
    """Yield an empty folder whose files move to `folder` once the block has succeeded.

    Other files in `folder` are left alone, also with `force`.
    """
    folder = Path(folder)
    check_folder(folder, (), force=force)
    # On the target's file system, where moving is atomic and needs no space.
    with TemporaryDirectory(prefix=".softmeans-", dir=_nearest_existing(folder)) as scratch:
        staged, replaced = Path(scratch, "new"), Path(scratch, "old")
        staged.mkdir()
        replaced.mkdir()
        try:
            yield staged
        except OSError as error:
            error.add_note("Nothing was written. Make room, or write to another folder.")
            raise
        names = sorted(path.name for path in staged.iterdir())
        check_folder(folder, names, force=force)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(folder)
            return
        with ExitStack() as undo:
            for name in names:
                if os.path.lexists(folder / name):
                    (folder / name).rename(replaced / name)
                    undo.callback((replaced / name).rename, folder / name)
                (staged / name).rename(folder / name)
                undo.callback((folder / name).unlink)
            undo.pop_all()


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
