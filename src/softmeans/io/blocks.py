"""Tables that are read a block of rows at a time: `.npy` files, and large Parquet files."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from softmeans.extractors.columns import column_names
from softmeans.io.reading import RefusedFileError, decoding
from softmeans.io.tables import NUMPY, PARQUET

STREAM_CELLS = 20_000_000
STREAM_BYTES = 2**30
"""A Parquet file with more cells or more bytes than these is streamed."""
_PIECE_CELLS, _BLOCK_CELLS, _BLOCK_ROWS = 1 << 23, 1 << 21, 1 << 18


@dataclass(frozen=True)
class Piece:
    """A run of rows that any process with access to the file can read by itself."""

    n_rows: int
    blocks: Callable[[], Iterator[pa.RecordBatch]]


@dataclass(frozen=True)
class BlockTable:
    """A table on disk. Iterating yields its blocks in order."""

    name: str
    pieces: list[Piece]

    @property
    def n_rows(self) -> int:
        return sum(piece.n_rows for piece in self.pieces)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        for piece in self.pieces:
            yield from piece.blocks()


def open_blocks(source: Any, *, always: bool = False) -> BlockTable | None:
    """Open `source` for streaming, if it is a file or folder that should be streamed.

    With `always`, a small Parquet file counts too.
    """
    if not isinstance(source, str | os.PathLike) or source == "-":
        return None
    path = Path(os.path.abspath(source))
    start = b""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(len(NUMPY))
    if start == NUMPY or (path.suffix == ".npy" and path.is_file()):
        pieces = _array_pieces(path)
    elif path.is_dir() or (start.startswith(PARQUET) and (always or _is_large(path))):
        with decoding(path.name, "Parquet"):
            pieces = _parquet_pieces(path)
    else:
        return None
    if not pieces:
        raise ValueError(f"{path.name} has no rows of data.")
    return BlockTable(path.name, pieces)


def _block_rows(n_columns: int) -> int:
    return min(_BLOCK_ROWS, max(100, _BLOCK_CELLS // max(n_columns, 1)))


def _map_array(path: Path) -> np.ndarray:
    with decoding(path.name, "an array of numbers"):
        array = np.lib.format.open_memmap(path, mode="r")
    has_fields = array.dtype.names is not None and array.ndim == 1
    types = [array.dtype[name] for name in array.dtype.names or ()] if has_fields else [array.dtype]
    if array.ndim not in (1, 2) or any(each.kind not in "biufUM" for each in types):
        raise ValueError(
            f"{path.name} holds {array.dtype} of shape {array.shape}. A table needs real numbers, "
            "in rows and columns."
        )
    return array if has_fields or array.ndim == 2 else array[:, None]


def _array_pieces(path: Path) -> list[Piece]:
    array = _map_array(path)
    step = max(1, _PIECE_CELLS * len(array) // array.size) if array.size else 0
    starts = range(0, len(array), step) if step else []
    return [
        Piece(min(step, len(array) - start), partial(_array_blocks, path, start, start + step))
        for start in starts
    ]


def _array_blocks(path: Path, start: int, stop: int) -> Iterator[pa.RecordBatch]:
    array = _map_array(path)[start:stop]
    names = array.dtype.names or column_names([""] * array.shape[1])
    step = _block_rows(len(names))
    for rows in np.split(array, range(step, len(array), step)):
        columns = [rows[name] for name in names] if array.dtype.names else rows.T
        native = [np.ascontiguousarray(each, each.dtype.newbyteorder("=")) for each in columns]
        yield pa.record_batch(native, names=list(names))


def _is_large(path: Path) -> bool:
    import pyarrow.parquet

    with decoding(path.name, "Parquet"):
        about = pyarrow.parquet.read_metadata(path)
    size = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
    return about.num_rows * about.num_columns > STREAM_CELLS or size > STREAM_BYTES


def _parquet_pieces(path: Path) -> list[Piece]:
    import pyarrow.dataset

    dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
    pieces = []
    for file in dataset.get_fragments():
        # In a folder such as year=2020/, the name is a column.
        keys = pyarrow.dataset.get_partition_keys(file.partition_expression)
        if odd := {*file.physical_schema.names, *keys} ^ set(dataset.schema.names):
            raise RefusedFileError(f"Only some files in {path.name} have the column {min(odd)!r}.")
        groups, n_rows = [], 0
        for group in file.row_groups:
            groups.append(group.id)
            n_rows += group.num_rows
            is_last = group.id == file.num_row_groups - 1
            if n_rows and (is_last or n_rows * len(dataset.schema) >= _PIECE_CELLS):
                blocks = partial(_parquet_blocks, file.path, groups, keys, dataset.schema)
                pieces.append(Piece(n_rows, blocks))
                groups, n_rows = [], 0
    return pieces


def _parquet_blocks(
    path: str, groups: list[int], keys: dict[str, Any], schema: pa.Schema
) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet

    with (
        decoding(Path(path).name, "Parquet"),
        pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file,
    ):
        for block in file.iter_batches(_block_rows(len(schema)), row_groups=groups):
            columns = [
                pa.repeat(keys[name], len(block)) if name in keys else block[name]
                for name in schema.names
            ]
            yield pa.record_batch(columns, names=schema.names).cast(schema.remove_metadata())
