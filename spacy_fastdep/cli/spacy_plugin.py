"""Adds the commands to spaCy's, as `python -m spacy fastdep`."""

import typer
from spacy.cli import app as spacy_app

# Everything after the name is ours to read, `--help` included.
_UNREAD = {
    "allow_extra_args": True,
    "ignore_unknown_options": True,
    "allow_interspersed_args": False,
}


@spacy_app.command("fastdep", context_settings=_UNREAD, add_help_option=False)
def app(context: typer.Context) -> None:
    """Parse, train and evaluate with fast_dep."""
    from .app import app as commands

    commands(context.args, prog_name=context.command_path)
