"""Other packages' interfaces, on our loop."""
