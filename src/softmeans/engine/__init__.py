"""Moves rows through the cache and over the cores. It knows nothing of fuzzy clustering."""
