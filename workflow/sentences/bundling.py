"""Giving the bundled models new segmenters, in place."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy

from spacy_fastdep import pretrained
from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.progress import say
from spacy_fastdep.runtime.text.lexicon import Lexicons
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.runtime.text.vocabulary import speller_of
from spacy_fastdep.storage import model_files
from spacy_fastdep.storage.parts import TOKENIZER

from ..pruning import pruned
from ..tokenizers.ewt import GUM_TEST_STEP, gum_training_set
from .corpus import EDITED, INFORMAL, gold_paragraphs, plain_paragraphs, running_text
from .training import Paragraphs, Recipe, train, with_segmenter

EWT, GUM = "ud/UD_English-EWT/en_ewt-ud-train.conllu", "trees/gum/dep"
# Its tokenizer gives spaCy's tokens, which any model may be given in a pipeline.
SPACY_MODEL = "en_web_fast"
# Each group has one vocabulary, and so one segmenter. Its first model has a window tagger.
GROUPS = [pretrained.EWT, (SPACY_MODEL,)]
# Shares of the words that are trained on: by source, and in spaCy's tokens.
SHARES, SPACY_SHARE = {"ewt": 0.45, "gum": 0.06, "edited": 0.27, "informal": 0.22}, 0.3


def retrain_bundled(data: Path, max_steps: int) -> None:
    """`data` holds the treebanks and the plain text. With 0 `max_steps`, the recipe's own."""
    recipe = replace(Recipe(), n_steps=max_steps) if max_steps else Recipe()
    texts = marked_texts(data)
    for names in GROUPS:
        say(f"Training the segmenter of {' and '.join(names)}")
        models = [model_files.read_folder(pretrained.folder(name)) for name in names]
        numpy.random.seed(0)
        trained = train(models[0], sources_for(models[0], texts), recipe)
        for name, saved in zip(names, models, strict=True):
            # Its word classes hold the old segmenter's vectors.
            saved = pruned(with_segmenter(saved, trained), data, "en")
            model_files.write_folder(saved, pretrained.folder(name))
            say(f"Wrote {pretrained.folder(name)}. Bring its model card up to date.")


def marked_texts(data: Path) -> dict[str, list[str]]:
    """Each source's paragraphs."""
    for name in [EWT, GUM, *(f"{name}.txt.xz" for name in EDITED | INFORMAL)]:
        if not (data / name).exists():
            raise UserError(f"{data} has no {name}")
    held_out = _read(sorted((data / GUM).glob("*.conllu"))[::GUM_TEST_STEP])
    edited, informal = plain_paragraphs(data, held_out, Random(0))
    ewt, gum = map(gold_paragraphs, [_read([data / EWT]), gum_training_set(data / GUM)])
    return {"ewt": ewt, "gum": gum, "edited": edited, "informal": informal}


def sources_for(saved: model_files.SavedModel, texts: dict[str, list[str]]) -> list[Paragraphs]:
    assert saved.inventory
    lexicons = Lexicons(speller_of(saved.inventory))
    like_spacy = model_files.read_folder(pretrained.folder(SPACY_MODEL))
    sources = []
    for model, share in [(saved, 1 - SPACY_SHARE), (like_spacy, SPACY_SHARE)]:
        tokenizer = Tokenizer.from_saved(*model.parts[TOKENIZER])
        for name, paragraphs in texts.items():
            text = running_text(paragraphs, tokenizer, lexicons.current())
            sources.append(Paragraphs(text, share * SHARES[name]))
    return sources


def _read(files: Sequence[Path]) -> list[Sentence]:
    return [sentence for file in files for sentence in read_conllu(file, Faults())]
