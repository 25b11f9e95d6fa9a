"""From dissimilarities to memberships and the cost."""
