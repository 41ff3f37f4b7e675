"""Accuracy, and figures that need no gold."""
