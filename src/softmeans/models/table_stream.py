"""Clustering a table that stays on disk, with the same extractor, analyzer and treatment."""

import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from softmeans.extractors.base import Extraction
from softmeans.extractors.cells import Cells
from softmeans.extractors.table import TableExtractor, as_cells
from softmeans.extras import require
from softmeans.io.blocks import BlockTable, Piece
from softmeans.io.tables import from_arrow
from softmeans.io.writing import free_suffix
from softmeans.models.status import show_status
from softmeans.models.table_result import TableSummary, row_treatment
from softmeans.pipeline import FuzzyPipeline
from softmeans.report.digest import Digest
from softmeans.treatments.base import Partition
from softmeans.treatments.rows import Answer

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60


@dataclass(kw_only=True, eq=False, repr=False)
class StreamedTableResult(TableSummary):
    """The clusters of a table that stays on disk.

    `write` streams the rows to `memberships.parquet`. `labels`, `memberships` and `ambiguous` are
    computed, and held in memory, only once they are read.
    """

    labels: Any = field(init=False)
    memberships: Any = field(init=False)
    blocks: BlockTable
    gathered: Digest

    @property
    def digest(self) -> Digest:
        return self.gathered

    def __getattr__(self, name: str) -> Any:
        if name not in Answer._fields:
            raise AttributeError(name)
        answers = (answer for *_, answer in _answers(self.pipeline, self.blocks))
        values = np.concatenate([getattr(answer, name) for answer in answers])
        setattr(self, name, values)
        return values

    def _write_data(self, folder: Path) -> None:
        from pyarrow.parquet import ParquetWriter

        super()._write_data(folder)
        with ExitStack() as stack:
            writer = None
            blocks = _tracked(self.blocks, "Writing the results")
            for block, _, _, answer in _answers(self.pipeline, blocks):
                columns = answer.columns()
                suffix = free_suffix(block.schema.names, columns)
                for name, column in columns.items():
                    values = column.astype(np.float32) if column.dtype.kind == "f" else column
                    block = block.append_column(name + suffix, pa.array(values))
                if writer is None:
                    # A dictionary of floats is built, found useless, and dropped for each block.
                    repeating = [f.name for f in block.schema if not pa.types.is_floating(f.type)]
                    path = folder / "memberships.parquet"
                    writer = ParquetWriter(path, block.schema, use_dictionary=repeating)
                    stack.enter_context(writer)
                writer.write_batch(block)


def block_cells(block: pa.RecordBatch) -> Cells:
    """Wrap a block for the extractor."""
    return as_cells(from_arrow(block))


def fit_blocks(pipeline: FuzzyPipeline, blocks: BlockTable, scheduler: str | None) -> None:
    """Fit on features that wait in a scratch file or, with a scheduler, on its workers."""
    extractor, analyzer = pipeline.extractor, pipeline.analyzer
    with ExitStack() as stack:
        if scheduler is not None:  # First, so that a wrong address costs no pass over the data.
            stack.enter_context(_connect(scheduler))
        extractor.fit_blocks(map(block_cells, _tracked(blocks, "Measuring the columns")))
        dtype = block_cells(next(iter(blocks))).precision(extractor.columns_)
        if scheduler is None:
            scratch = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            features = _on_disk(extractor, blocks, dtype, scratch)
        else:
            features = _on_workers(extractor, blocks, dtype)
        show_status("Clustering")
        analyzer.fit(features)


def streamed_result(
    pipeline: FuzzyPipeline, blocks: BlockTable, *, predicted: bool
) -> StreamedTableResult:
    """Go over the rows once, for the summary and the report."""
    extractor, analyzer = pipeline.extractor, pipeline.analyzer
    digest = Digest(blocks.n_rows, analyzer.n_clusters_)
    doubts: dict[str, list[str]] = {}
    rows_before = 0
    for block, table, features, answer in _answers(pipeline, _tracked(blocks, "Placing the rows")):
        digest.add(table.cells, features, answer)
        for name in extractor.columns_in(table):  # Of each column, the first is enough.
            doubts[name] = doubts.get(name) or table.doubts([name], rows_before)
        rows_before += len(block)
    notes = [doubt for each in doubts.values() for doubt in each]
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return StreamedTableResult(
        centers=extractor.inverse_transform(analyzer.cluster_centers_),
        pipeline=pipeline,
        name=blocks.name,
        predicted=predicted,
        notes=notes,
        gathered=digest,
        blocks=blocks,
    )


def _tracked(blocks: BlockTable, work: str) -> Iterator[pa.RecordBatch]:
    done, total = 0, blocks.n_rows
    for block in blocks:
        show_status(f"{work}: {done / total:.0%}")
        yield block
        done += len(block)


def _answers(
    pipeline: FuzzyPipeline, blocks: Iterable[pa.RecordBatch]
) -> Iterator[tuple[pa.RecordBatch, Cells, np.ndarray, Answer]]:
    for block in blocks:
        table = block_cells(block)
        features = pipeline.extractor.scaled(table)
        partition = Partition(table, Extraction(features), pipeline.extractor, pipeline.analyzer)
        yield block, table, features, row_treatment(pipeline).answer(partition)


def _on_disk(extractor: TableExtractor, blocks: BlockTable, dtype: type, scratch: Any) -> Any:
    """Write the features to a scratch file, and map it into memory."""
    try:
        with open(scratch.fileno(), "wb", closefd=False) as file:
            for block in _tracked(blocks, "Scaling the rows"):
                file.write(np.ascontiguousarray(extractor.scaled(block_cells(block)), dtype).data)
    except OSError as error:
        raise OSError(
            f"Cannot keep the scaled table in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with room for it."
        ) from error
    return np.memmap(scratch, dtype, "r", shape=(blocks.n_rows, len(extractor.columns_)))


def _connect(address: str) -> Any:
    distributed = require("distributed", extra="dask", purpose="--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except OSError as error:
        raise OSError(
            f"No Dask scheduler answers at {address}. Check the address, or start one: "
            "dask scheduler"
        ) from error
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError as error:
        client.close()
        raise OSError(f"The scheduler has no workers. Start some: dask worker {address}") from error
    return client


def _on_workers(extractor: TableExtractor, blocks: BlockTable, dtype: type) -> Any:
    """Have the workers read and scale the pieces, and keep them."""
    import dask.array

    chunks = [
        dask.array.from_delayed(
            dask.delayed(_scaled_piece)(extractor, piece, dtype),
            shape=(piece.n_rows, len(extractor.columns_)),
            dtype=dtype,
        )
        for piece in blocks.pieces
    ]
    return dask.array.concatenate(chunks).persist()


def _scaled_piece(extractor: TableExtractor, piece: Piece, dtype: type) -> np.ndarray:
    scaled = [extractor.scaled(block_cells(block)) for block in piece.blocks()]
    return np.ascontiguousarray(np.concatenate(scaled), dtype)
