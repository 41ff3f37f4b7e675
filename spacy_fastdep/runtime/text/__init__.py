"""From characters to words, and from a word to the rows that a model reads."""
