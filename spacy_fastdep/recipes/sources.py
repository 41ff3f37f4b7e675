"""Reading the annotated files that a recipe names."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spacy.vocab import Vocab

from ..errors import UserError
from ..files.faults import Faults
from ..files.lines import content_suffix, peek, read_lines, source_name
from ..formats.conllu.entities import (
    add_entities,
    entity_tags,
    remove_entities,
    with_entity_comments,
)
from ..formats.conllu.reader import looks_like_conllu, read_conllu
from ..formats.conllu.sentence import Sentence
from ..formats.iob2 import parse_iob2
from ..progress import Progress, count, say
from ..training.tokenizer.texts import GoldToken, sentence_of
from ..treebanks.holding_out import hold_out
from ..treebanks.statistics import Statistics
from .recipe import Recipe


@dataclass
class Sources:
    """Those that are lists of lists have a list for each file."""

    treebanks: list[list[Sentence]] = field(default_factory=list)
    dev: list[Sentence] = field(default_factory=list)
    test: list[Sentence] = field(default_factory=list)
    tokenized: list[list[Sentence]] = field(default_factory=list)
    entities: list[list[Sentence]] = field(default_factory=list)
    entities_dev: list[Sentence] = field(default_factory=list)

    @property
    def gold(self) -> list[Sentence]:
        return [sentence for treebank in self.treebanks for sentence in treebank]


def read_sources(recipe: Recipe, faults: Faults) -> Sources:
    found = Sources(tokenized=[list(_conllu_or_iob2(path, faults)) for path in recipe.tokenized])
    for path in recipe.treebanks:
        own = _treebank(path, faults)
        kept, held = (own, []) if recipe.dev else hold_out(own)
        found.treebanks.append(kept)
        found.dev += held
    if recipe.treebanks and not recipe.dev:
        if not all(any(any(one.heads) for one in part) for part in (found.gold, found.dev)):
            raise UserError("there are too few trees to hold any out as dev data: give --dev")
        say(f"There is no --dev, so {count(len(found.dev), 'sentence')} will be held out.")
    found.dev += [sentence for path in recipe.dev for sentence in _treebank(path, faults)]
    found.test = [sentence for path in recipe.test for sentence in _treebank(path, faults)]
    if recipe.ignore_entities:
        for sentence in [*found.gold, *found.dev, *found.test]:
            remove_entities(sentence)
    for path in recipe.entities:
        kept, held = hold_out(_entities(path, faults))
        found.entities.append(kept)
        found.entities_dev += held
    return found


def sentences_in(path: Path, faults: Faults) -> Iterator[Sentence]:
    return Progress(f"Reading {path.name}")(with_entity_comments(read_conllu(path, faults)))


def _treebank(path: Path, faults: Faults) -> list[Sentence]:
    statistics = Statistics()
    sentences = list(statistics.count(sentences_in(path, faults)))
    if not statistics.n_labelled_arcs:
        raise UserError(f"{path} has no labelled arcs: it needs HEAD and DEPREL values")
    say(
        f"{path}: {count(statistics.n_sentences, 'sentence')}, {count(statistics.n_words, 'word')}"
        f"; {statistics.n_non_projective:,} non-projective; "
        f"{count(statistics.n_headless, 'word')} without a head"
    )
    return sentences


def _conllu_or_iob2(path: Path, faults: Faults) -> Iterator[Sentence]:
    head, lines = peek(read_lines(path))
    if looks_like_conllu(head) or content_suffix(path) == ".conllu":
        return sentences_in(path, faults)
    return parse_iob2(lines, source_name(path), faults)


def _entities(path: Path, faults: Faults) -> list[Sentence]:
    """The sentences whose entities are known, and nothing else of them."""
    read = _docs(path) if path.suffix.lower() == ".spacy" else _conllu_or_iob2(path, faults)
    sentences = []
    for sentence in read:
        if (tags := entity_tags(sentence)) is not None:
            sentences.append(sentence.unannotated())
            add_entities(sentences[-1], tags, "given")
    starts = [tag[2:] for one in sentences for tag in entity_tags(one) or () if tag[:1] == "B"]
    if not starts or len(sentences) < 2:
        raise UserError(f"{path} needs two sentences or more, and an entity in one of them")
    types = ", ".join(sorted(set(starts)))
    say(
        f"{path}: {count(len(sentences), 'sentence')}, with {len(starts):,} of the entities {types}"
    )
    return sentences


def _docs(path: Path) -> Iterator[Sentence]:
    from spacy.tokens import DocBin

    try:
        docs = list(DocBin().from_disk(path).get_docs(Vocab()))
    except Exception as error:  # zlib, msgpack and spaCy each have their own
        raise UserError(f"cannot read {path} as a spaCy DocBin: {error}") from None
    for doc in docs:
        for span in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
            words = [token for token in span if not token.is_space]
            if words and all(token.ent_iob for token in words):
                is_spaced = (
                    t.i + 1 == len(doc) or doc[t.i + 1].is_space or bool(t.whitespace_)
                    for t in words
                )
                sentence = sentence_of(list(map(GoldToken, (t.text for t in words), is_spaced)))
                tags = [
                    token.ent_type_ and f"{token.ent_iob_}-{token.ent_type_}" for token in words
                ]
                add_entities(sentence, tags, "given")
                yield sentence
