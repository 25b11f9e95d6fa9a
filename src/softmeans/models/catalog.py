"""The closed lists behind a model file: what it may hold, and who applies it to new input.

A file holds the names on the left. They never change; the places on the right may.
"""

STORABLE = {
    "FuzzyPipeline": "softmeans.pipeline",
    "FuzzyCMeans": "softmeans.analyzer",
    "FuzzyCMedoids": "softmeans.analyzer",
    "GathGeva": "softmeans.analyzer",
    "GustafsonKessel": "softmeans.analyzer",
    "PossibilisticCMeans": "softmeans.analyzer",
    "PossibilisticFuzzyCMeans": "softmeans.analyzer",
    "LabelRows": "softmeans.treatments.rows",
    "TableExtractor": "softmeans.extractors.table",
    "ImageExtractor": "softmeans.extractors.image",
    "Regions": "softmeans.treatments.regions",
    "SignalExtractor": "softmeans.extractors.signal",
    "Segments": "softmeans.treatments.segments",
    "TextExtractor": "softmeans.extractors.text",
    "EmbeddingExtractor": "softmeans.extractors.text",
    "Topics": "softmeans.treatments.topics",
}
"""Each class that can be stored, and its module. `softmeans.parts.BUILT_IN` adds the parts."""

PREDICTORS = {
    "table": "softmeans.models.table:predict_table",
    "image": "softmeans.models.image:predict_image",
    "signal": "softmeans.models.signal:predict_signal",
    "text": "softmeans.models.text:predict_text",
}
"""For each extractor's `kind`, a function `(pipeline, source, **options) -> Result`."""
