"""The whole of learning lemmas and features."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy

from ...formats.conllu.sentence import base_relation
from ...runtime.morphology.model import N_COLUMNS, TABLES, Analysis, Morphology, Role, Table
from . import by_features, features, induction, lemmas, mistagged, roots
from .features import Parses
from .lemmas import TaggedText
from .lexicon import Lexicon
from .words import GoldWord

# In UD's names, and then in ClearNLP's and Stanford's.
_RELATIONS = {
    Role.SUBJECT: ["nsubj", "csubj", "expl:subj", "nsubjpass", "csubjpass"],
    Role.OBJECT: ["obj", "dobj"],
    Role.AUXILIARY: ["aux", "cop", "auxpass"],
    Role.MARKER: ["case", "mark"],
    Role.DETERMINER: ["det", "nummod"],
    Role.MODIFIER: ["amod"],
    Role.CONJUNCT: ["conj"],
    Role.SEQUEL: ["fixed", "flat", "mwe"],
}
_ROLES = {relation: int(role) for role, own in _RELATIONS.items() for relation in own}


def columns_of(words: Sequence[GoldWord]) -> list[str]:
    """Those that a treebank has."""
    has = {"lemmas": (word.lemma for word in words), "feats": (word.feats for word in words)}
    return [name for name, values in has.items() if any(values)]


def learn(
    gold: Sequence[GoldWord],
    silver: Sequence[GoldWord],
    parses: Parses,
    lexicon: Lexicon,
    text: TaggedText,
    plain_words: Container[str],
    is_compact: bool = False,
) -> Morphology:
    """`parses` are of `gold` and then `silver`. The three after it only help with lemmas."""
    words = [*gold, *silver]
    tags = [tag for tag, _ in Counter(word.tag for word in words).most_common()]
    roles = [_ROLES.get(name, _ROLES.get(base_relation(name), 0)) for name in parses.relations]
    model = Morphology(
        gives=columns_of(words),
        tags=tags,
        upos=list(dict.fromkeys(upos for upos, _ in tags)),
        cases=sorted({case for _, _, case in parses.tags}),
        relations=list(dict(zip(parses.relations, roles, strict=True)).items()),
        edits=[],
        analyses=[Analysis("")],
        tables=dict.fromkeys(TABLES, Table.of({})),
        columns=numpy.zeros(1, "uint32"),
        weights=numpy.zeros((1, N_COLUMNS), "int8"),
    )
    model = _with_lemmas(model, gold or silver, words, lexicon, text, plain_words)
    model, classes = features.with_analyses(model, words)
    model = features.with_weights(model, words, classes, parses)
    if is_compact:
        return features.with_compact_candidates(model, words, classes)
    return features.with_candidates(model, words, classes, range(len(words)))


def _with_lemmas(
    model: Morphology,
    best: Sequence[GoldWord],
    words: Sequence[GoldWord],
    lexicon: Lexicon,
    text: TaggedText,
    plain_words: Container[str],
) -> Morphology:
    """`best` are those of the `words` that the lexicon is checked against."""
    # No edit of an ending gives these, so they are only listed.
    marked = lemmas.lemmas_by_type([word for word in words if word.marks_parts])
    words, best = ([word for word in own if not word.marks_parts] for own in (words, best))
    words += lexicon.listed(best, text)
    if text and not lexicon.lemmas:
        found = by_features.of_silver(model, best, words)
        words += found.words
        text = {one: count for one, count in text.items() if one not in found.inflected}
    by_type = lemmas.lemmas_by_type(words)
    model = lemmas.with_rules(model, words)
    if text and 2 * sum("+" in word.lemma for word in best) > len(best):
        # Lemmas that list morphemes, as in Korean, have one form each, so knowing them is no help.
        return lemmas.with_exceptions(model, by_type)
    if text:
        words += roots.for_text(by_type, text)
        by_type = lemmas.lemmas_by_type(words)
        words += induction.for_text(model, by_type, lexicon.headwords(best, text), text)
        by_type = lemmas.lemmas_by_type(words)
        model = lemmas.with_rules(model, words)
    met = (own for form, own in lexicon.lemmas.items() if form in plain_words)
    others = sorted({lemma for own in met for lemma in own})
    if text:
        # So that no irregular form in the text passes for a lemma.
        known = lemmas.with_known(lemmas.with_exceptions(model, by_type), by_type, text, others)
        tables = {**model.tables, "known": known.tables["known"]}
        model = model._replace(tables=tables, keeps_known_forms=True)
    else:
        model = lemmas.with_known(model, by_type, {}, others)
    model = model._replace(splits_verbs=lemmas.has_infixes(by_type))
    exceptions = {
        **mistagged.of_conjugations(model, by_type, text),
        **mistagged.of_entries(lexicon.tagged, best, text),
        **mistagged.of_letters(model, text),
        **by_type,
        **marked,
    }
    return lemmas.with_exceptions(model, exceptions)


def adapt(model: Morphology, words: Sequence[GoldWord]) -> Morphology | None:
    """A model that keeps what it knows, and follows `words` where they differ.

    None if they hold a column that it lacks, or most of their tags are new to it.
    """
    columns, tags = columns_of(words), set(model.tags)
    has_new_tags = 2 * sum(word.tag not in tags for word in words if all(word.tag)) > len(words)
    if has_new_tags or not set(columns) <= set(model.gives):
        return None
    by_type = lemmas.lemmas_by_type(words)
    model = lemmas.with_exceptions(lemmas.with_known(model, by_type, {}), by_type)
    return features.with_exceptions(model, words) if "feats" in columns else model
