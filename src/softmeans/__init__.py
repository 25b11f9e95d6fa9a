"""Fuzzy clustering: a feature extractor, an analyzer of five parts, and a post treatment.

Names load on first use, so that importing the package costs nothing. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
