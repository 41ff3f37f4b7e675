"""Trains the variants of the two papers, and sets the results beside theirs."""
