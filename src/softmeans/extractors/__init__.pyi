from .base import Extraction as Extraction
from .base import Extractor as Extractor
from .image import ImageExtractor as ImageExtractor
from .signal import SignalExtractor as SignalExtractor
from .table import TableExtractor as TableExtractor
from .text import EmbeddingExtractor as EmbeddingExtractor
from .text import TextExtractor as TextExtractor
