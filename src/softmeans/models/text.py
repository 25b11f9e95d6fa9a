"""The ready-made model for documents."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.text import Embedded, EmbeddingExtractor, TextExtractor
from softmeans.io.documents import Documents, numbered, read_documents
from softmeans.io.reading import decoding
from softmeans.io.writing import beside, write_csv
from softmeans.models.analyzers import make_analyzer
from softmeans.models.result import Result
from softmeans.pipeline import FuzzyPipeline
from softmeans.treatments.base import Partition
from softmeans.treatments.rows import Answer
from softmeans.treatments.topics import Topics


def cluster_text(
    documents: Any = None,
    n_clusters: int | str = "auto",
    *,
    column: str | None = None,
    embeddings: Any = None,
    sheet: str | None = None,
    header: bool | None = None,
    **settings: Any,
) -> "TextResult":
    """Group documents by topic.

    Parameters
    ----------
    documents : path, DataFrame or list of str, optional
        A folder of text files, a table, a text file with a document on each line, or the texts.
    n_clusters : int or "auto", default="auto"
    column : str, optional
        The table's column of texts. By default the one whose cells are by far the longest.
    embeddings : array-like of shape (n_documents, n_dimensions), optional
        Cluster these in place of the words. The model then predicts from embeddings too, and the
        documents, if given, only supply the telling words.
    sheet, header : optional
        How to read a table's file, as for `cluster_table`.
    **settings
        `m`, `method`, `random_state` (0 by default), and any other parameter of the analyzer.

    Returns
    -------
    TextResult

    Examples
    --------
    >>> from softmeans import cluster_text
    >>> texts = ["oil prices rise", "oil prices fall", "wheat harvest grows", "poor wheat harvest"]
    >>> cluster_text(texts, 2).sizes
    [2, 2]
    """
    analyzer = make_analyzer(n_clusters, **settings)
    read, objects = _read(documents, embeddings, column=column, sheet=sheet, header=header)
    # Two directions for each topic and at least 20, but few where a few documents must fill them.
    k = n_clusters if isinstance(n_clusters, int | np.integer) else 5
    n_components = int(max(2, k, min(max(20, 2 * k), len(read.texts) // 5)))
    extractor = (
        TextExtractor(n_components, read.column, read.whole_files)
        if objects is read.texts
        else EmbeddingExtractor(n_components)
    )
    pipeline = FuzzyPipeline(extractor, analyzer, Topics())
    return _result(pipeline, read, pipeline.fit_partition(objects), predicted=False)


def predict_text(
    pipeline: FuzzyPipeline,
    documents: Any = None,
    *,
    column: str | None = None,
    embeddings: Any = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> "TextResult":
    """Apply a fitted text model to other documents, as `softmeans predict` does.

    Parameters
    ----------
    pipeline : FuzzyPipeline
        From a `TextResult`, or from `load`.
    documents, column, embeddings, sheet, header
        As for `cluster_text`. To a model of a folder, a text file is one document. A model of
        embeddings also takes the path of an ``.npy`` file.
    """
    read, objects = _read(
        documents,
        embeddings,
        column=column,
        usual_column=getattr(pipeline.extractor, "column", None),
        whole_files=getattr(pipeline.extractor, "whole_files", False),
        sheet=sheet,
        header=header,
    )
    wants_embeddings = isinstance(pipeline.extractor, EmbeddingExtractor)
    if wants_embeddings and objects is read.texts:
        raise ValueError(
            "This model was fitted on embeddings, and predicts from embeddings. Embed the "
            "documents in the same way, and give the array or its .npy file."
        )
    if not wants_embeddings and objects is not read.texts:
        raise ValueError("This model was fitted on words, and predicts from texts. Give those.")
    return _result(pipeline, read, pipeline.partition(objects), predicted=True)


def _read(documents: Any, embeddings: Any, **options: Any) -> tuple[Documents, Any]:
    """Return the documents, and what the extractor takes: their texts, or their embeddings."""
    name = "embeddings"
    if isinstance(documents, str | os.PathLike) and Path(documents).suffix == ".npy":
        name = Path(documents).name
        with decoding(Path(documents), "a NumPy array"):
            documents = np.asarray(np.load(documents, mmap_mode="r"))
    if embeddings is None and isinstance(documents, np.ndarray) and documents.ndim == 2:
        documents, embeddings = None, documents
    if documents is None:
        if np.ndim(embeddings) == 0:
            raise ValueError("Give documents, or their embeddings.")
        return replace(numbered([""] * len(embeddings)), name=name), embeddings
    read = read_documents(documents, **options)
    return read, read.texts if embeddings is None else Embedded(embeddings, read.texts)


def _result(
    pipeline: FuzzyPipeline, read: Documents, partition: Partition, *, predicted: bool
) -> "TextResult":
    topics = (pipeline.post if isinstance(pipeline.post, Topics) else Topics())(partition)
    empty = np.isnan(partition.extraction.features).all(axis=1)
    notes = list(read.notes)
    if empty.any():
        notes.append(
            f"{empty.sum():,} document(s) are empty, or have nothing that the model knows. "
            "They are kept, marked as empty, in no cluster (-1)."
        )
    return TextResult(
        labels=topics.labels,
        memberships=topics.memberships,
        centers=partition.centers.rename_axis("cluster"),
        pipeline=pipeline,
        name=read.name,
        predicted=predicted,
        notes=notes,
        words=topics.words,
        typical=topics.typical,
        empty=empty,
        documents=read,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class TextResult(Result):
    """The topics of some documents.

    `labels` and `memberships` have a row for each document. `centers` has each word's TF-IDF weight
    or, for embeddings, each cluster's embedding.

    Attributes
    ----------
    words : DataFrame
        Each cluster's telling words: `cluster`, `word`, `weight`.
    typical : DataFrame
        Each cluster's most typical documents: `cluster`, `document` (its position), `membership`.
    empty : ndarray of bool
        The documents with no known word, or no embedding.
    """

    words: pd.DataFrame
    typical: pd.DataFrame
    empty: np.ndarray
    documents: Documents

    def to_frame(self) -> pd.DataFrame:
        """Return the rows of `memberships.csv`."""
        ours = Answer.of(self.memberships, self.labels).frame().assign(empty=self.empty)
        return beside(self.documents.rows, ours)

    def summary(self) -> dict[str, Any]:
        """Return the main facts as plain values, ready for JSON."""
        return super().summary() | {
            "columns": [self.documents.column] if self.documents.column else [],
            "n_documents": len(self.labels),
            "n_empty": int(self.empty.sum()),
            "words": self._words(),
        }

    def report(self) -> str:
        """Return the report, as one self-contained HTML page."""
        from softmeans.report.text import text_report  # Only a report needs matplotlib.

        return text_report(self, self._description(), self._words(), self._excerpt)

    def _words(self) -> list[list[str]]:
        words = self.words.groupby("cluster")["word"].agg(list).to_dict()
        return [words.get(cluster, []) for cluster in range(len(self.centers))]

    def _excerpt(self, row: int, length: int = 160) -> str:
        text = " ".join(self.documents.texts[row][: 20 * length].split())
        text = text.encode(errors="replace").decode()  # Python's texts may hold half characters.
        return text if len(text) <= length else re.sub(r" \S{0,20}$", "", text[:length]) + "…"

    def _description(self) -> str:
        extractor, column = self.pipeline.extractor, self.documents.column
        where = f" in the column {column!r}" if column else ""
        is_words = isinstance(extractor, TextExtractor)
        by = f"{len(extractor.words_):,} words" if is_words else "their embeddings"
        return f"{len(self.labels):,} documents{where}, clustered by {by}."

    def _write_data(self, folder: Path) -> None:
        write_csv(self.to_frame(), folder / "memberships.csv")
        write_csv(self.words, folder / "words.csv")
        rows = self.typical["document"]
        typical = self.typical.assign(
            document=[self.documents.titles[row] for row in rows],
            excerpt=[self._excerpt(row, 300) for row in rows],
        )
        write_csv(typical, folder / "typical.csv")

    def _headline(self) -> str:
        return f"{self.name}: {self._description()}"

    def _details(self) -> str:
        lines = ["cluster  documents" + ("  telling words" if len(self.words) else "")]
        for cluster, (size, words) in enumerate(zip(self.sizes, self._words(), strict=True)):
            lines.append(f"{cluster:7}  {size:9,}  {', '.join(words[:8])}".rstrip())
        return "\n".join(lines)
