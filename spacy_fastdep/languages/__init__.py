"""Telling which language a text is in, so that a bundled model can be chosen for it."""
