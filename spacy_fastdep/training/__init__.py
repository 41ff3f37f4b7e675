"""One corpus and one training step, for every way of training."""
