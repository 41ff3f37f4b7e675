"""Lemmas and features: looked up once for each word type and tag, and chosen in context."""
