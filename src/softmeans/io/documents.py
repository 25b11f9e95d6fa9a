"""Reading documents from a folder, a column of a table, or the lines of a file."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from softmeans.extractors.columns import find_columns, listed
from softmeans.extractors.numbers import as_text
from softmeans.extractors.text import as_texts
from softmeans.io.tables import MAX_BYTES, Table, read_table
from softmeans.io.text import decode

SUFFIXES = (".txt", ".text", ".md", ".rst")


@dataclass(frozen=True, eq=False)
class Documents:
    """Texts, and a row for each that tells where it came from.

    Attributes
    ----------
    titles : list of str
        What a reader would call each: its file's name, or its row.
    whole_files : bool
        Whether each is a file.
    """

    texts: list[str]
    rows: pd.DataFrame
    titles: list[str]
    name: str = "documents"
    column: str | None = None
    whole_files: bool = False
    notes: list[str] = field(default_factory=list)


def read_documents(
    source: Any,
    column: str | None = None,
    *,
    usual_column: str | None = None,
    whole_files: bool = False,
    **spelling: Any,
) -> Documents:
    """Read a folder, a table (a path or a data frame), a text file or a list of texts.

    A table's `usual_column` stands in for `column`. A text file has a document on each line, or
    with `whole_files` is one. `spelling` goes to `read_table`.
    """
    is_path = isinstance(source, str | os.PathLike)
    is_folder = is_path and os.path.isdir(source)
    is_text = is_path and column is None and Path(source).suffix.lower() in SUFFIXES
    if isinstance(source, pd.DataFrame) or (is_path and not is_folder and not is_text):
        table = read_table(source, prose=True, **spelling)
        return _from_table(table, column or usual_column, spelling.get("header"))
    if column is not None or any(value is not None for value in spelling.values()):
        raise ValueError("Options that choose or read columns are for tables, and this is none.")
    if is_folder:
        return _from_folder(Path(source))
    if is_text:
        return _from_text_file(Path(source), whole_files)
    texts = as_texts(source)
    if not texts:
        raise ValueError("There are no documents. Give a list of texts.")
    return numbered(texts, source.index if isinstance(source, pd.Series) else None)


def numbered(texts: list[str], keys: Iterable[Any] | None = None) -> Documents:
    """Return documents that are known by their positions, or by their `keys`."""
    names = list(range(len(texts)) if keys is None else keys)
    titles = [name if isinstance(name, str) else f"document {name}" for name in names]
    return Documents(texts, pd.DataFrame({"document": names}), titles)


def _from_folder(folder: Path) -> Documents:
    def fail(error: OSError) -> None:
        raise error

    paths: list[Path] = []
    others: list[Path] = []
    for parent, children, names in os.walk(folder, onerror=fail):
        children[:] = [child for child in children if not child.startswith(".")]
        if "model.npz" not in names or "report.html" not in names:  # Not our own results.
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                # Mail and news are often saved with no suffix, or a number for one.
                is_text = path.suffix.lower() in SUFFIXES or not path.suffix[1:].strip("0123456789")
                (paths if is_text and path.is_file() else others).append(path)
    if not paths:
        raise ValueError(
            f"{folder} has no text files ({', '.join(SUFFIXES)} or no suffix). "
            "Convert other documents to plain text first."
        )
    _check_size(sum(path.stat().st_size for path in paths), folder)
    paths.sort()
    titles = [_printable(path.relative_to(folder).as_posix()) for path in paths]
    notes = []
    if others:
        skipped = listed(sorted(_printable(path.name) for path in others), 3)
        notes.append(f"Skipped what is no plain text file: {skipped}.")
    texts = [decode(path.read_bytes(), str(path)) for path in paths]
    name = _printable(folder.resolve().name) or "documents"
    return replace(numbered(texts, titles), name=name, whole_files=True, notes=notes)


def _from_text_file(path: Path, whole: bool) -> Documents:
    _check_size(path.stat().st_size, path)
    text, name = decode(path.read_bytes(), str(path)), _printable(path.name)
    if whole:
        return replace(numbered([text], [name]), name=name, whole_files=True)
    texts = re.split(r"\r\n?|\n", text.rstrip("\r\n"))
    rows = pd.DataFrame({"line": range(1, len(texts) + 1), "text": texts})
    titles = [f"line {number}" for number in rows["line"]]
    return Documents(texts, rows, titles, name, notes=["Each line is one document."])


def _from_table(table: Table, column: str | None, header: bool | None) -> Documents:
    cells, notes = table.cells, list(table.notes)
    if column is None:
        sample = cells.iloc[:: len(cells) // 1000 + 1]
        lengths = sample.apply(lambda each: as_text(each).fillna("").str.len().mean()).nlargest(2)
        if len(lengths) > 1 and lengths.iloc[0] < max(15, 2 * lengths.iloc[1]):
            raise ValueError(
                f"Say with --column where the texts are. {table.name} has {listed(list(cells))}."
            )
        column = lengths.index[0]
    column, *more = find_columns(column, list(cells))
    if more:
        raise ValueError("--column takes one column. To use several, join their texts first.")
    if header is None and len(column) > 30:
        notes.append(f"Read {column[:60]!r} as the header. If it is a document, give --no-header.")
    texts = as_text(cells[column]).fillna("").tolist()
    titles = [f"row {number}" for number in range(1, len(texts) + 1)]
    return Documents(texts, cells, titles, table.name, column, notes=notes)


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{path} holds more than {MAX_BYTES / 2**30:g} GiB of text, the most that is read. "
            "Fit on a part of it, and apply the model to the other parts."
        )


def _printable(name: str) -> str:
    """Escape the bytes of a file's name that are no UTF-8, since they could not be written."""
    return os.fsencode(name).decode(errors="backslashreplace")
