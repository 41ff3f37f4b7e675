"""Reading, writing and scoring treebanks. Knows nothing of the model."""
