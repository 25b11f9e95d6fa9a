"""The searches for the start, k and m. They look at samples, so n hardly changes their cost."""
