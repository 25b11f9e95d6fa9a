"""What all readers share: a failure names its file."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from softmeans.extras import MissingExtraError


class RefusedFileError(ValueError):
    """A file was understood, and its message already says why it is not read."""


def first_bytes(path: Path, kinds: str) -> bytes:
    """Return enough of a file to tell its format."""
    with path.open("rb") as file:
        head = file.read(32)
    if not head:
        raise ValueError(f"{path} is empty. Give {kinds}.")
    return head


@contextmanager
def decoding(name: object, kinds: str) -> Iterator[None]:
    """Turn whatever a decoder raises about a file's content into one clear error."""
    try:
        yield
    except (RefusedFileError, MissingExtraError, MemoryError):
        raise
    except Exception as error:  # Decoders raise every kind of error on damaged files.
        # The system's own errors are not the file's fault, but for a seek to a damaged offset.
        if getattr(error, "errno", None) not in (None, 0, errno.EINVAL):
            raise
        detail = str(error).replace(repr(str(name)), "it")[:150].rstrip(".") or type(error).__name__
        raise ValueError(
            f"{name} is damaged, cut off or not {kinds} ({detail}). Export it again."
        ) from error
