"""Reading and writing spaCy's Docs."""
