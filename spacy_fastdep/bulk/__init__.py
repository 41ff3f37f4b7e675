"""Parsing whole files."""
