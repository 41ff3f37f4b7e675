"""Learn a bundled model's tokenizer, and save it beside its network. See docs/tokenizer.md."""

from collections.abc import Iterator
from pathlib import Path

import typer

from spacy_fastdep import pretrained
from spacy_fastdep.cli.console import friendly
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.progress import say
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.storage import model_files
from spacy_fastdep.storage.parts import TOKENIZER, Part

from .ewt import ewt_tokenizer, gum_training_set
from .spacy_imitation import spacy_imitation

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
@friendly
def ewt(train: Path, gum: Path) -> None:
    """From EWT's training set, and a folder of GUM's documents."""
    tokenizer = ewt_tokenizer(list(read_conllu(train, Faults())), gum_training_set(gum))
    for name in pretrained.EWT:
        _bundle(tokenizer, name)


@app.command()
@friendly
def web(train: Path, texts: list[Path]) -> None:
    """From the text of EWT's training set, and all but the last fifth of each text file."""

    def paragraphs() -> Iterator[str]:
        yield from (sentence.text() for sentence in read_conllu(train, Faults()))
        for path in texts:
            lines = list(read_lines(path))
            yield from lines[: len(lines) * 4 // 5]

    _bundle(spacy_imitation(paragraphs()), "en_web_fast")


def _bundle(tokenizer: Tokenizer, name: str) -> None:
    folder = pretrained.folder(name)
    saved = model_files.read_folder(folder)
    parts = {**saved.parts, TOKENIZER: Part(*tokenizer.to_saved())}
    model_files.write_folder(saved._replace(parts=parts), folder)
    say(f"Wrote the tokenizer of {folder}")


app()
