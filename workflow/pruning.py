"""Choosing again what the bundled models leave out, from their own parses of plain text."""

from pathlib import Path

from spacy_fastdep import pretrained
from spacy_fastdep.annotations import encoded
from spacy_fastdep.errors import UserError
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.progress import say
from spacy_fastdep.runtime.core import ParserCore
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.runtime.text.word_finder import find_words
from spacy_fastdep.storage import model_files
from spacy_fastdep.storage.parts import PRUNING
from spacy_fastdep.training.pruning import prune

# Every second paragraph is plenty.
STEP = 2


def prune_bundled(data: Path) -> None:
    for name, lang in pretrained.LANGUAGES.items():
        folder = pretrained.folder(name)
        model_files.write_folder(pruned(model_files.read_folder(folder), data, lang), folder)
        say(f"Wrote {folder}. Bring its scores up to date.")


def pruned(saved: model_files.SavedModel, data: Path, lang: str) -> model_files.SavedModel:
    folder = data / ("text" if lang == "en" else f"text-{lang}")
    # NTREX is kept for judging models.
    if not (files := sorted(set(folder.glob("*.txt.xz")) - set(folder.glob("ntrex*")))):
        raise UserError(f"{folder} has no .txt.xz files")
    saved = saved._replace(parts={n: part for n, part in saved.parts.items() if n != PRUNING})
    core = ParserCore(saved)
    assert core.tokenizer
    text, ends = encoded([line for file in files for line in list(read_lines(file))[::STEP]])
    words, _ = find_words(Lexicon(core.speller), text, core.tokenizer.split(text, ends), True)
    part = prune(saved, core.engine.parse(words)).to_part()
    return saved._replace(parts={**saved.parts, PRUNING: part})
