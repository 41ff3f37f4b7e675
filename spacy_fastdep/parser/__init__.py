"""The parser core: a saved model, and parsing with it. It imports neither spaCy nor Thinc."""
