"""The ready-made models, and the model file."""
