from .base import Extraction as Extraction
from .base import Extractor as Extractor
from .table import TableExtractor as TableExtractor
