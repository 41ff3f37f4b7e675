"""Tokens that don't spell their words, such as French "du" for "de" and "le".

A Doc has one token for each, and lists the words in the extension `token._.mwt_words`. The parser
reads the words, and the token takes the tag and the arc of the one that is nearest to the root.
"""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy
from spacy.tokens import Doc

from ...annotations import PROBABILITY, Annotations, Column, depths
from ...runtime.text.lexicon import Types, features_of
from ...runtime.text.words import OPENS_PARAGRAPH, SPACE_AFTER, Words
from .reader import DocWords
from .word_lists import DEPENDENTS, HEAD_OFFSET, WordList, key_at, listed_words

# A word's fields, where they differ from the columns' names.
_FIELDS = {"deprels": "deprel", "lemmas": "lemma"}


def doc_of_words(doc: Doc) -> Doc:
    """A Doc that has a token for each word. If it is a new one, it has nothing but their text."""
    if not (listed := dict(listed_words(doc))):
        return doc
    words, spaces = list[str](), list[bool]()
    for token in doc:
        forms = [word["form"] for word in listed.get(token.i, ())] or [token.text]
        words += forms
        spaces += [True] * (len(forms) - 1) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words, spaces)


def expanded(docs: list[Doc], read: DocWords) -> DocWords:
    """With each such token's words in its place."""
    tokens, sizes, forms = list[int](), list[int](), list[str]()
    for doc, (first, end) in zip(docs, pairwise(read.bounds), strict=True):
        if doc.user_data and (listed := list(listed_words(doc))):
            own = read.positions[first:end].searchsorted([position for position, _ in listed])
            tokens += (first + own).tolist()
            sizes += [len(words) for _, words in listed]
            forms += [word["form"] for _, words in listed for word in words]
    if not tokens:
        return read
    counts = numpy.ones(len(read.positions), int)
    counts[tokens] = sizes
    firsts, token_of = numpy.append(0, counts.cumsum()), numpy.arange(len(counts)).repeat(counts)
    words = Words(*[one if one is None else one[token_of] for one in read.words])  # type: ignore[arg-type]
    distinct = Column.of(forms)
    (lexicon, addresses), is_listed = read.types, numpy.isin(token_of, tokens)
    spelled, addresses = lexicon.of_strings(distinct.values), addresses[token_of]
    words.features[is_listed] = features_of(spelled)[distinct.codes]
    addresses[is_listed] = spelled.addresses[distinct.codes]
    later = 1 + numpy.flatnonzero(token_of[1:] == token_of[:-1])
    words.starts[later] = -1
    # What opens the token stays with its first word, and what follows it with its last.
    words.flags[later] &= ~numpy.uint8(OPENS_PARAGRAPH)
    words.flags[later - 1] = words.flags[later - 1] & OPENS_PARAGRAPH | SPACE_AFTER
    bounds = firsts[read.bounds].tolist()
    return DocWords(words, read.positions[token_of], bounds, Types(lexicon, addresses))


def collapsed(docs: list[Doc], parsed: Annotations) -> Annotations:
    """With one word for each token. The words that share a token are described in its list."""
    if not any(doc.user_data for doc in docs):
        return parsed
    positions = parsed.positions
    assert positions is not None
    opens = numpy.ones(len(positions) + 1, bool)
    opens[1:-1] = positions[1:] != positions[:-1]
    opens[parsed.bounds] = True
    if opens.all():
        return parsed
    edges, token_of = numpy.flatnonzero(opens), opens[:-1].cumsum(dtype="int32") - 1
    firsts, n_words = edges[:-1], len(positions)
    ranks = depths(parsed.heads) * n_words + numpy.arange(n_words)
    chosen = numpy.minimum.reduceat(ranks, firsts) % n_words
    _describe(docs, parsed, edges, token_of, chosen)
    return replace(
        parsed,
        bounds=edges.searchsorted(parsed.bounds).tolist(),
        starts=parsed.starts[firsts],
        heads=token_of[parsed.heads[chosen]],
        columns={
            name: Column(codes[chosen], values) for name, (codes, values) in parsed.columns.items()
        },
        probabilities=None if parsed.probabilities is None else parsed.probabilities[chosen],
        positions=positions[firsts],
        surface=None,
        shared_forms=None,
    )


def _describe(
    docs: list[Doc],
    parsed: Annotations,
    edges: numpy.ndarray,
    token_of: numpy.ndarray,
    chosen: numpy.ndarray,
) -> None:
    assert parsed.positions is not None
    sizes = numpy.diff(edges)
    words = numpy.flatnonzero(sizes[token_of] > 1)
    heads = parsed.heads[words]
    fields = {
        _FIELDS.get(name, name): Column(codes[words], values).strings()
        for name, (codes, values) in parsed.columns.items()
    }
    if parsed.probabilities is not None:
        fields[PROBABILITY] = parsed.probabilities[words].tolist()  # type: ignore[assignment]
    fields["head"] = parsed.positions[heads].tolist()
    fields["is_head"] = (chosen[token_of[words]] == words).tolist()
    described = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    for at in numpy.flatnonzero(chosen[token_of[parsed.heads]] != parsed.heads).tolist():
        head, doc = parsed.heads[at], docs[bisect_right(parsed.bounds, at) - 1]
        offset = doc[parsed.positions[at]].idx - doc[parsed.positions[head]].idx
        dependents = described[words.searchsorted(head)].setdefault(DEPENDENTS, [])
        dependents.append((offset, at - int(edges[token_of[at]])))
    tokens = numpy.flatnonzero(sizes > 1)
    places = zip(
        (numpy.searchsorted(parsed.bounds, edges[tokens], "right") - 1).tolist(),
        parsed.positions[edges[tokens]].tolist(),
        pairwise([0, *sizes[tokens].cumsum().tolist()]),
        strict=True,
    )
    for number, position, (first, end) in places:
        doc = docs[number]
        key = key_at(start := doc[position].idx)
        own = described[first:end]
        for word in own:
            word[HEAD_OFFSET] = doc[word["head"]].idx - start
        # New dicts, since a copy of the Doc may share the old ones.
        kept = [{k: v for k, v in old.items() if k != DEPENDENTS} for old in doc.user_data[key]]
        doc.user_data[key] = [old | new for old, new in zip(kept, own, strict=True)]


def restored(parsed: Annotations, listed: dict[int, WordList]) -> Annotations:
    """Puts words back in place of some tokens. Their "head" and "dependents" index `parsed`."""
    assert parsed.surface
    counts = numpy.ones(parsed.n_words, int)
    counts[list(listed)] = list(map(len, listed.values()))
    firsts, token_of = numpy.append(0, counts.cumsum()), numpy.arange(len(counts)).repeat(counts)
    head_words, sentences = firsts[:-1].copy(), numpy.cumsum(parsed.starts == 1)
    for token, words in listed.items():
        head_words[token] += [word["is_head"] for word in words].index(True)
    heads = head_words[parsed.heads[token_of]]
    strings = {
        name: Column(codes[token_of], values).strings()
        for name, (codes, values) in parsed.columns.items()
    }
    forms = [""] * len(token_of)
    probabilities = None if parsed.probabilities is None else parsed.probabilities[token_of]
    for token, words in listed.items():
        for at, word in enumerate(words, firsts[token]):
            forms[at], head = word["form"], word["head"]
            if at > firsts[token] and (entity := strings["entities"][at]):
                strings["entities"][at] = "I" + entity[1:]
            if word["is_head"]:
                continue
            if probabilities is not None:
                probabilities[at] = word.get(PROBABILITY, probabilities[at])
            for name in strings.keys() - {"entities"}:
                strings[name][at] = word.get(_FIELDS.get(name, name), "")
            is_sound = head is not None and sentences[head] == sentences[token]
            heads[at] = head_words[head if is_sound else token]
    for token, words in listed.items():
        for at, word in enumerate(words, firsts[token]):
            for other, place in word["dependents"]:
                if place < counts[other] and token_of[heads[firsts[other] + place]] == token:
                    _reattach(heads, firsts[other] + place, at)
    is_first = numpy.append(True, token_of[1:] != token_of[:-1])
    codes, values = Column.of(["", *forms])
    return Annotations(
        firsts[parsed.bounds].tolist(),
        numpy.where(is_first, parsed.starts[token_of], -1).astype("int8"),
        heads.astype("int32"),
        {name: Column.of(values) for name, values in strings.items()},
        probabilities,
        surface=parsed.surface._replace(
            spans=parsed.surface.spans[token_of],
            token_starts=is_first,
            forms=Column(codes[1:], values),
        ),
    )


def _reattach(heads: numpy.ndarray, word: int, head: int) -> None:
    """Unless later changes to the Doc mean that this would make a cycle."""
    above, seen = head, {word}
    while above not in seen:
        seen.add(above)
        above = heads[above]
    if above != word:
        heads[word] = head
