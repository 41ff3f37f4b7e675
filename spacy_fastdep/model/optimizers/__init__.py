"""Optimizers that Thinc lacks."""
