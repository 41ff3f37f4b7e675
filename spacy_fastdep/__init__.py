"""A very fast dependency parser for spaCy: `nlp.add_pipe("fast_dep")`."""
