"""From rows and centers to dissimilarities."""
