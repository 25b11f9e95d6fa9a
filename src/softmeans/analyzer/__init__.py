"""The analyzer: estimators → the search for k, m and the start → the loop → the sweep.

Names load on first use, so that the command can list the methods without loading NumPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
