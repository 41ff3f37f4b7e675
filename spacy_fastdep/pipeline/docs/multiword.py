"""Tokens that don't spell their words, such as French "du" for "de" and "le".

A Doc has one token for each, and lists the words in the extension `token._.mwt_words`. The parser
reads the words, and the token takes the tag and the arc of the one that is nearest to the root.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token

from ...annotations import Annotations, Column
from ...text.words import OPENS_PARAGRAPH, SPACE_AFTER, Words
from .reader import DocWords

EXTENSION = "mwt_words"
# A word's fields, where they differ from the columns' names.
_FIELDS = {"deprels": "deprel", "lemmas": "lemma"}
# Characters from a token to a word's head. Unlike "head", it holds when Docs are cut, joined or
# retokenised.
_HEAD_OFFSET = "head_offset"
WordList = list[dict[str, Any]]


def register() -> None:
    if not Token.has_extension(EXTENSION):
        Token.set_extension(EXTENSION, getter=_get, setter=_set)


def _get(token: Token) -> WordList | None:
    words = token.doc.user_data.get(_key(token.idx), [])
    return with_present_heads(token, words) if _are_of(token, words) else None


def _set(token: Token, words: WordList | None) -> None:
    token.doc.user_data[_key(token.idx)] = words


def _are_of(token: Token, words: WordList | None) -> bool:
    """The token may have been merged or split since they were listed."""
    return bool(words and words[0].get("token") == token.text)


def with_present_heads(token: Token, words: WordList) -> WordList:
    """The listed words, each with the index that its head has in the token's Doc now."""
    main = next((word["head"] for word in words if word.get("is_head")), None)
    present = [dict(word) for word in words]
    for word in present:
        offset = word.pop(_HEAD_OFFSET, None)
        if main is not None and (word["is_head"] or (word["head"] == main and offset != 0)):
            word["head"] = token.head.i
        elif offset is not None:
            word["head"] = _index_at(token, token.idx + offset)
    return present


def _index_at(token: Token, character: int) -> int:
    """Of the token that holds the character or, if the sentence has lost that, of `token`."""
    doc = token.doc
    at = bisect_right(range(len(doc)), character, key=lambda i: doc[i].idx) - 1
    if at < 0 or character >= doc[at].idx + len(doc[at]):
        return token.i
    between = range(min(at, token.i) + 1, max(at, token.i) + 1)
    return token.i if any(doc[i].is_sent_start for i in between) else at


def list_words(
    doc: Doc, positions: numpy.ndarray, codes: numpy.ndarray, forms: Sequence[str]
) -> None:
    """Each word has its token's position, and a code in `forms`: 0 if the token spells it."""
    unspelled = numpy.flatnonzero(codes)
    for position, code in zip(
        positions[unspelled].tolist(), codes[unspelled].tolist(), strict=True
    ):
        token = doc[position]
        words = doc.user_data.setdefault(_key(token.idx), [])
        words.append({"form": forms[code], "token": token.text})


def listed_words(doc: Doc) -> Iterator[tuple[int, WordList]]:
    """The position and the words of each such token, in order."""
    keys: Iterator[Any] = (
        key for key in doc.user_data if type(key) is tuple and key[:2] == ("._.", EXTENSION)
    )
    # `Span.as_doc` also copies those that lie outside the span.
    if not (offsets := sorted(key[2] for key in keys if key[3] is None and key[2] >= 0)):
        return
    positions = doc.to_array("IDX").searchsorted(numpy.array(offsets, "uint64")).tolist()
    for offset, position in zip(offsets, positions, strict=True):
        words = doc.user_data[_key(offset)]
        if position < len(doc) and (token := doc[position]).idx == offset and _are_of(token, words):
            yield position, words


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


def expanded(docs: list[Doc], read: DocWords, spell: Callable[[list[str]], Any]) -> DocWords:
    """With each such token's words in its place. `spell` gives the features of some forms."""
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
    is_listed, orths = numpy.isin(token_of, tokens), read.orths[token_of]
    words.features[is_listed] = spell(list(distinct.values))[distinct.codes]
    by_orth = {get_string_id(form): form for form in distinct.values}
    orths[is_listed] = numpy.array(list(by_orth), "uint64")[distinct.codes]
    later = 1 + numpy.flatnonzero(token_of[1:] == token_of[:-1])
    words.starts[later] = -1
    # What opens the token stays with its first word, and what follows it with its last.
    words.flags[later] &= ~numpy.uint8(OPENS_PARAGRAPH)
    words.flags[later - 1] = words.flags[later - 1] & OPENS_PARAGRAPH | SPACE_AFTER
    return DocWords(words, read.positions[token_of], firsts[read.bounds].tolist(), orths, by_orth)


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
    ranks = _depths(parsed.heads) * n_words + numpy.arange(n_words)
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
    )


def _describe(
    docs: list[Doc],
    parsed: Annotations,
    edges: numpy.ndarray,
    token_of: numpy.ndarray,
    chosen: numpy.ndarray,
) -> None:
    assert parsed.positions is not None
    words = numpy.flatnonzero(numpy.diff(edges)[token_of] > 1)
    heads = parsed.heads[words]
    fields = {
        _FIELDS.get(name, name): Column(codes[words], values).strings()
        for name, (codes, values) in parsed.columns.items()
    }
    fields["head"] = parsed.positions[heads].tolist()
    fields["is_head"] = (chosen[token_of[words]] == words).tolist()
    described = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    tokens, sizes = numpy.unique(token_of[words], return_counts=True)
    places = zip(
        (numpy.searchsorted(parsed.bounds, edges[tokens], "right") - 1).tolist(),
        parsed.positions[edges[tokens]].tolist(),
        pairwise([0, *sizes.cumsum().tolist()]),
        strict=True,
    )
    for number, position, (first, end) in places:
        doc = docs[number]
        key = _key(start := doc[position].idx)
        own = described[first:end]
        for word in own:
            word[_HEAD_OFFSET] = doc[word["head"]].idx - start
        # New dicts, since a copy of the Doc may share the old ones.
        doc.user_data[key] = [old | new for old, new in zip(doc.user_data[key], own, strict=True)]


def restored(parsed: Annotations, listed: dict[int, WordList]) -> Annotations:
    """Puts the words back in place of some tokens. Their "head" is an index into `parsed` here."""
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
    for token, words in listed.items():
        for at, word in enumerate(words, firsts[token]):
            forms[at], head = word["form"], word["head"]
            if at > firsts[token] and (entity := strings["entities"][at]):
                strings["entities"][at] = "I" + entity[1:]
            if word["is_head"]:
                continue
            for name in strings.keys() - {"entities"}:
                strings[name][at] = word.get(_FIELDS.get(name, name), "")
            is_sound = head is not None and sentences[head] == sentences[token]
            heads[at] = head_words[head if is_sound else token]
    is_first = numpy.append(True, token_of[1:] != token_of[:-1])
    codes, values = Column.of(["", *forms])
    return Annotations(
        firsts[parsed.bounds].tolist(),
        numpy.where(is_first, parsed.starts[token_of], -1).astype("int8"),
        heads.astype("int32"),
        {name: Column.of(values) for name, values in strings.items()},
        surface=parsed.surface._replace(
            spans=parsed.surface.spans[token_of],
            token_starts=is_first,
            forms=Column(codes[1:], values),
        ),
    )


def _depths(heads: numpy.ndarray) -> numpy.ndarray:
    depths = (heads != numpy.arange(len(heads))).astype("int64")
    # Each pass doubles the distance that `heads` spans.
    while (further := depths[heads]).any():
        depths, heads = depths + further, heads[heads]
    return depths


def _key(offset: int) -> Any:
    """spaCy's own key for a token's extension."""
    return "._.", EXTENSION, offset, None
