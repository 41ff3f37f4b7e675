"""Training a small model on text that a stronger one has parsed."""
