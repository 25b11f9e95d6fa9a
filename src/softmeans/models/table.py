"""The ready-made model for tables."""

import copy
from typing import Any

from sklearn.utils import get_tags

from softmeans.extractors.cells import Cells
from softmeans.extractors.columns import Names
from softmeans.extractors.table import TableExtractor
from softmeans.io.blocks import open_blocks
from softmeans.io.tables import Table, read_table
from softmeans.models.analyzers import make_analyzer
from softmeans.models.table_result import TableResult, TableSummary, row_treatment
from softmeans.models.table_stream import block_cells, fit_blocks, streamed_result
from softmeans.pipeline import FuzzyPipeline
from softmeans.treatments.base import Partition
from softmeans.treatments.rows import LabelRows


def cluster_table(
    table: Any,
    n_clusters: int | str = "auto",
    *,
    m: float | str = "auto",
    method: str = "fcm",
    columns: Names | None = None,
    exclude: Names = (),
    scale: str = "columns",
    random_state: int | None = 0,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Any:
    """Cluster the rows of a table.

    Parameters
    ----------
    table : DataFrame, array-like, str or path-like
        A file may be CSV, TSV, Excel, Parquet or ``.npy``; "-" is standard input. A ``.npy`` file,
        a large Parquet file and a folder of Parquet files are streamed.
    n_clusters : int or "auto", default="auto"
    m : float or "auto", default="auto"
        The fuzziness, from 1 up.
    method : str, default="fcm"
        A name from `softmeans table --help`, such as "gustafson-kessel" or "noise".
    columns : list of str, optional
        The columns to cluster. By default all but text, dates, years, identifiers, labels and
        constants.
    exclude : list of str, default=()
        Columns to leave out.
    scale : {"columns", "rows", "none"}, default="columns"
        Whether to standardize each column, each row (for profiles), or nothing.
    random_state : int or None, default=0
        With a number, the same call gives the same result.
    sheet : str, optional
        The sheet of a workbook; by default the first that holds a table.
    header : bool, optional
        Whether a row of the file names the columns; by default detected.
    decimal : {".", ","}, optional
        The decimal mark in a cell like 1,234; by default detected.
    scheduler : str, optional
        The address of a Dask scheduler, to fit a ``.npy`` or Parquet table on its workers.
    **settings
        Any other parameter of the analyzer, such as `n_threads`.

    Returns
    -------
    TableResult
        With `labels`, `memberships`, `centers`, `pipeline` and `write(folder)`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> result = cluster_table(load_wine(as_frame=True).data, n_clusters=3)
    >>> result.memberships.shape
    (178, 3)
    """
    blocks = open_blocks(table, always=scheduler is not None)
    settings.setdefault("compute_labels", not blocks)
    analyzer = make_analyzer(n_clusters, m=m, method=method, random_state=random_state, **settings)
    extractor = TableExtractor(
        _as_list(columns),
        exclude=_as_list(exclude) or (),
        scale=scale,
        whole_rows=not get_tags(analyzer).input_tags.allow_nan,
    )
    pipeline = FuzzyPipeline(extractor, analyzer, LabelRows())
    if blocks:
        _refuse_for_blocks(sheet=sheet, header=header, decimal=decimal)
        fit_blocks(pipeline, blocks, scheduler)
        return streamed_result(pipeline, blocks, predicted=False)
    if scheduler is not None:
        raise ValueError("--scheduler needs a .npy file, or a Parquet file or folder.")
    cells = read_table(table, sheet=sheet, header=header, decimal=decimal)
    return _result(pipeline, cells, pipeline.fit_partition(cells), predicted=False)


def predict_table(
    model: Any,
    source: Any,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
) -> TableSummary:
    """Place the rows of a table in the clusters of a fitted pipeline or estimator."""
    if blocks := open_blocks(source):
        _refuse_for_blocks(sheet=sheet, header=header, decimal=decimal)
        pipeline = _for_tables(model, block_cells(next(iter(blocks))))
        return streamed_result(pipeline, blocks, predicted=True)
    table = read_table(source, sheet=sheet, header=header, decimal=decimal)
    pipeline = _for_tables(model, table)
    return _result(pipeline, table, pipeline.partition(table), predicted=True)


def _as_list(names: Names | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _refuse_for_blocks(**options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise ValueError(f"--{name} does not apply to .npy or Parquet. Leave it out.")


def _for_tables(model: Any, table: Cells) -> FuzzyPipeline:
    """Give an estimator that was fitted on bare numbers an extractor that passes them on."""
    if getattr(model, "extractor", None) is not None:
        return model
    analyzer = getattr(model, "analyzer", model)
    if not hasattr(analyzer, "cluster_centers_"):
        raise ValueError(f"The model is a {type(model).__name__}, which has no clusters.")
    numeric = [name for name in table.names if name in table.number_columns]
    analyzer = copy.copy(analyzer)  # The extractor takes over its names; the caller's keeps them.
    names = vars(analyzer).pop("feature_names_in_", None)
    if names is None and len(numeric) == analyzer.n_features_in_:
        names = numeric
    extractor = TableExtractor(_as_list(names), scale="none").fit(table)
    return FuzzyPipeline(extractor, analyzer, getattr(model, "post", None))


def _result(
    pipeline: FuzzyPipeline, table: Table, partition: Partition, *, predicted: bool
) -> TableResult:
    return TableResult(
        **row_treatment(pipeline).answer(partition)._asdict(),
        centers=partition.centers,
        features=partition.extraction.features,
        pipeline=pipeline,
        name=table.name,
        predicted=predicted,
        notes=table.notes + table.doubts(pipeline.extractor.columns_in(table)),
        table=table,
    )
