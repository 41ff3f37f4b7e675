"""Learning lemmas and features from a treebank."""
