"""The arc-standard transition system. Knows nothing of spaCy or of any model."""
