"""spaCy's own tokens, found without making a Doc."""
