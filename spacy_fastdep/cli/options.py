"""The options that several commands share."""

from pathlib import Path
from typing import Any

import click
from click import IntRange, option

from ..pretrained import DEFAULT, DEFAULTS

# The commands say what is wrong with a path, in their own words.
PATH = click.Path(readable=False, path_type=Path)

model = option(
    "--model",
    "-m",
    help="A bundled model, an installed pipeline or a folder. Default: the bundled model of each "
    f"text's language or, for evaluate, {DEFAULT}.",
)
language = option("--lang", help=f"Use the bundled model for {', '.join(DEFAULTS)}.")
threads = option("--threads", type=IntRange(1), default=1, help="Threads to parse on.")
beam = option(
    "--beam",
    type=IntRange(1, 32),
    help="The most states to keep while parsing. Default: the model's own, which is usually 1.",
)
gpu_id = option("--gpu-id", "-g", type=IntRange(-1), default=-1, help="A GPU, or -1 for the CPU.")
overwrite = option("--overwrite", is_flag=True, help="Replace an existing output.")
skip_bad = option(
    "--skip-bad", is_flag=True, help="List and leave out damaged records, and carry on."
)


def _files(name: str, help: str) -> Any:
    return option(name, type=PATH, multiple=True, metavar="FILE", help=f"{help} Repeatable.")


# They have no defaults here, so that a recipe's values stand unless they are overridden.
_TRAINING_OPTIONS = [
    option("--output", "-o", type=PATH, help="The pipeline's folder."),
    option("--lang", help="A spaCy language code, or xx for any. Default: the teacher's."),
    _files("--dev", "CoNLL-U to tune on. Default: a twentieth of the treebank is held out."),
    _files("--test", "CoNLL-U to score the model on, and to keep out of the labelled text."),
    _files("--text", "Plain text for a teacher to label. Several files may follow it."),
    _files("--entities", "IOB2, CoNLL-U or .spacy, to learn entities from."),
    option("--from", "base", metavar="MODEL", help="Fine-tune this model."),
    option("--recipe", type=PATH, help="A TOML file of these options."),
    option(
        "--config", help="fast (the default), scan, accurate, another bundled config, or a file."
    ),
    option("--max-steps", type=IntRange(0), help="Default: the config's, scaled to the data."),
    option("--teacher", metavar="PIPELINE", help="Any that parses. Default: the common teacher."),
    beam,
    option(
        "--max-words",
        type=IntRange(1),
        help="Label about this many: 1 million, or 10 with --teacher.",
    ),
    option(
        "--max-file-words",
        type=IntRange(1),
        help="Take about this many from a --text file, at most.",
    ),
    option(
        "--max-teacher-words",
        type=IntRange(1),
        help="Adapt the common teacher to about this many of the treebank's.",
    ),
    option(
        "--labelled",
        type=PATH,
        help="Where the teacher's parses go. Default: OUTPUT.silver.conllu.",
    ),
    option("--int8", is_flag=True, default=None, help="Run a transformer teacher in 8 bits."),
    _files("--silver", "Model-labelled CoNLL-U."),
    option(
        "--silver-weight", type=IntRange(1, 100), help="Draw --silver this many times as often."
    ),
    _files("--tokenized", "CoNLL-U or IOB2 that teaches only words and sentences."),
    _files("--phrases", "Examples of tokens that the treebank lacks."),
    _files("--lexicon", "A form and its lemma on each line."),
    option(
        "--lookups", is_flag=True, default=None, help="Take lemmas from spacy-lookups-data too."
    ),
    option("--ignore-entities", is_flag=True, default=None, help="Ignore the treebanks' entities."),
    option(
        "--spacy-lemmatizer",
        is_flag=True,
        default=None,
        help="Take lemmas from spaCy's lemmatizer for the language too.",
    ),
    option("--vectors", metavar="PIPELINE", help="Word vectors, for a config that reads them."),
    option("--bits", type=IntRange(2, 8), help="For each weight of the word tables. Default: 8."),
    option("--gpu-id", "-g", type=IntRange(-1), help="Default: -1, for the CPU."),
    option("--overwrite", is_flag=True, default=None, help="Replace an existing output."),
    option("--skip-bad", is_flag=True, default=None, help="List and leave out damaged sentences."),
]


def training_options(command: Any) -> Any:
    for add in reversed(_TRAINING_OPTIONS):
        command = add(command)
    return command
