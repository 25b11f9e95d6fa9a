"""What the readers of pictures and sound share: a failure names its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from softmeans.extras import MissingExtraError


class RefusedFileError(ValueError):
    """A file was understood, and its message already says why it is not read."""


@contextmanager
def decoding(path: Path, kinds: str) -> Iterator[bytes]:
    """Yield the file's first bytes, and turn whatever its decoder raises into one clear error."""
    with path.open("rb") as file:
        head = file.read(32)
    if not head:
        raise ValueError(f"{path} is empty. Give {kinds}.")
    try:
        yield head
    except (RefusedFileError, MissingExtraError, MemoryError):
        raise
    except Exception as error:  # Decoders raise every kind of error on damaged files.
        detail = str(error).replace(repr(str(path)), "it").rstrip(".") or type(error).__name__
        raise ValueError(f"{path} is damaged, cut off or not {kinds} ({detail}).") from error
