"""English phrase-structure trees, converted to dependencies. Start at `convert.py`."""
