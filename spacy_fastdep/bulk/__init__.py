"""Parsing whole files and folders of them."""
