"""Importing the libraries that a plain install leaves out."""

import importlib
from types import ModuleType


class MissingExtraError(ImportError):
    """A feature needs a library that comes with one of the package's extras."""


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say which command installs it.

    `purpose` opens the message: "Reading NIfTI", say.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'{purpose} needs the extra "{extra}". Install it: pip install "softmeans[{extra}]"'
        ) from error
