"""Adds the commands to spaCy's, as `python -m spacy fastdep`."""

from spacy.cli import app as spacy_app

from .app import app

spacy_app.add_typer(app, name="fastdep")
