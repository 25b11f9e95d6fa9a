from .base import Extraction as Extraction
from .base import Extractor as Extractor
