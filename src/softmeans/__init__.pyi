from .models.storage import load as load
from .models.storage import save as save
from .pipeline import FuzzyPipeline as FuzzyPipeline
