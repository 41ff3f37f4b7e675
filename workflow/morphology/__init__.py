"""The lemmas and features of the bundled EWT models."""
