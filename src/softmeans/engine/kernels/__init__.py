"""Compiled loops over one tile. They run along the rows, so that they vectorize."""
