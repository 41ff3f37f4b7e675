"""Docs that another tokenizer made: the model parses its own words, and the tokens stay.

A token that holds several words is treated as French "du" is. Where a word spans several tokens,
one stands for it, and the others depend on that one.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy
from spacy.attrs import IDX, IS_PUNCT, IS_SPACE, LENGTH, SENT_START
from spacy.tokens import Doc

from ...annotations import Annotations, Column, PackedStrings
from ...errors import UserError
from ...runtime.core import Options, ParserCore
from ...runtime.text.lexicon import Lexicon
from ...runtime.text.tokenizer.tokens import Tokens
from ...runtime.text.word_finder import find_words
from . import word_lists

# Tokens of so many words each, in a text of at least so many, were cut only at spaces and marks.
MAX_WORDS_A_TOKEN, MIN_WORDS = 2.5, 6
# UD prefers the first part as the head, but the "-t" of "-t-il" is no pronoun.
MAIN_SHARE = 0.75


class _Host(NamedTuple):
    """The Docs' texts end to end. Each array has a value for each token that is not whitespace."""

    data: bytes
    firsts: numpy.ndarray  # bytes, as are `ends`
    ends: numpy.ndarray
    positions: numpy.ndarray  # in its Doc
    starts: numpy.ndarray  # as in `Words`
    is_punct: numpy.ndarray
    doc_ends: numpy.ndarray
    cuts: numpy.ndarray  # the ends of the Docs, and of the sentences that they have already

    def text(self, first: int, end: int) -> str:
        return self.data[first:end].decode(errors="replace")


def parse(docs: list[Doc], core: ParserCore, lexicon: Lexicon, options: Options) -> Annotations:
    assert core.tokenizer
    host = _read(docs)
    own = _within_tokens(core.tokenizer.split(host.data, host.cuts.tolist()), host)
    if core.tokenizer.matches_words and len(own.spans) > max(
        MAX_WORDS_A_TOKEN * len(host.firsts), MIN_WORDS
    ):
        raise unreadable("whole phrases")
    words, types = find_words(lexicon, host.data, own, True)
    first_tokens = host.ends.searchsorted(own.spans[:, 0], "right")
    last_tokens = host.firsts.searchsorted(own.spans[:, 1]) - 1
    is_later = numpy.append(False, first_tokens[1:] == last_tokens[:-1])[: len(first_tokens)]
    is_barred = is_later | (host.starts[first_tokens] == -1)
    is_barred[[first for first in own.bounds if first < len(is_barred)]] = False
    words.starts[is_barred] = -1
    bounds = own.spans[:, 0].searchsorted([0, *host.doc_ends]).tolist()
    parsed = core.parse(words, bounds, types, options)
    return _by_token(parsed, own, host, first_tokens, last_tokens)


def are_characters(docs: list[Doc]) -> bool:
    """Docs that a user has made of words may still be given to a pipeline that would make these."""
    lengths = [len(token) for doc in docs for token in doc if not token.is_space]
    return len(lengths) > 2 and max(lengths) == 1


def unreadable(what: str) -> UserError:
    return UserError(
        f"this pipeline's tokens are {what}, in which the model can't find its words: "
        "open it with spacy_fastdep.load(), which brings its own tokenizer"
    )


def _read(docs: list[Doc]) -> _Host:
    texts = [doc.text for doc in docs]
    data = "".join(texts).encode(errors="surrogatepass")
    # The first byte of each character, and then the end.
    places = numpy.flatnonzero(numpy.frombuffer(data + b" ", "uint8") & 0xC0 != 0x80)
    edges = numpy.cumsum([0, *map(len, texts)])
    tables = [doc.to_array([IDX, LENGTH, SENT_START, IS_SPACE, IS_PUNCT]) for doc in docs]
    table = numpy.concatenate([numpy.zeros((0, 5), "uint64"), *tables]).view("int64")
    offsets, lengths, starts, is_space, is_punct = table.T
    sizes = list(map(len, docs))
    offsets = offsets + edges[:-1].repeat(sizes)
    positions = numpy.arange(len(table)) - numpy.cumsum([0, *sizes])[:-1].repeat(sizes)
    firsts, ends, kept = places[offsets], places[offsets + lengths], is_space == 0
    cuts = numpy.union1d(places[edges[1:]], firsts[starts == 1])
    by_token = (column[kept] for column in (firsts, ends, positions, starts, is_punct))
    return _Host(data, *by_token, places[edges[1:]], cuts)  # type: ignore[call-arg, arg-type]


def _within_tokens(own: Tokens, host: _Host) -> Tokens:
    """Without any word that no token holds. A token that has a space in it is one word."""
    spans, firsts = own.spans.copy(), host.ends.searchsorted(own.spans[:, 0], "right")
    kept = firsts < host.firsts.searchsorted(spans[:, 1])
    follows_gap = (firsts[1:] == firsts[:-1]) & (spans[1:, 0] > spans[:-1, 1]) & kept[1:]
    forms = own.forms and Column(own.forms.codes.copy(), own.forms.values)
    for token in numpy.unique(firsts[1:][follows_gap & kept[:-1]]).tolist():
        first, end = firsts.searchsorted([token, token + 1])
        first += int(kept[first:end].argmax())
        spans[first, 1], kept[first + 1 : end] = spans[end - 1, 1], False
        if forms:
            forms.codes[first] = 0
    bounds = numpy.append(0, kept.cumsum())[own.bounds].tolist()
    forms = forms and Column(forms.codes[kept], forms.values)
    return Tokens(spans[kept], own.token_starts[kept], bounds, forms)


def _by_token(
    parsed: Annotations, own: Tokens, host: _Host, firsts: numpy.ndarray, lasts: numpy.ndarray
) -> Annotations:
    """With an entry for each word, and one more for each token that is only part of a word."""
    mains = _main_tokens(own.spans, host, firsts, lasts)
    spare = numpy.setdiff1d(numpy.arange(len(host.firsts)), mains)
    owners = lasts.searchsorted(spare)
    # No word reaches a token that is invisible, and the writer takes that for whitespace.
    is_reached = numpy.append(firsts, len(host.firsts))[owners] <= spare
    spare, owners = spare[is_reached], owners[is_reached]
    tokens, words = numpy.append(mains, spare), numpy.append(numpy.arange(len(mains)), owners)
    order = numpy.argsort(tokens, kind="stable")
    tokens, words, is_main = tokens[order], words[order], order < len(mains)
    places = numpy.flatnonzero(is_main).astype("int32")
    is_first = numpy.zeros(len(words), bool)
    is_first[numpy.unique(words, return_index=True)[1]] = True
    result = Annotations(
        host.firsts[tokens].searchsorted([0, *host.doc_ends]).tolist(),
        numpy.where(is_first, parsed.starts[words], -1).astype("int8"),
        places[numpy.where(is_main, parsed.heads[words], words)],
        {name: Column(codes[words], values) for name, (codes, values) in parsed.columns.items()},
        None if parsed.probabilities is None else parsed.probabilities[words],
        positions=host.positions[tokens].astype("int32"),
        shared_forms=_shared_forms(own, host, tokens, words),
    )
    if len(spare):
        _describe_parts(result, host, tokens, is_main, is_first)
    return result


def _main_tokens(
    spans: numpy.ndarray, host: _Host, firsts: numpy.ndarray, lasts: numpy.ndarray
) -> numpy.ndarray:
    """For each word, the first token that holds about as much of it as any, marks aside."""
    mains = firsts.copy()
    for word in numpy.flatnonzero(lasts > firsts).tolist():
        own, (first, end) = slice(firsts[word], lasts[word] + 1), spans[word]
        shares = host.ends[own].clip(max=end) - host.firsts[own].clip(min=first)
        shares[host.is_punct[own] > 0] = 0
        mains[word] += (shares >= MAIN_SHARE * shares.max()).argmax()
    return mains


def _shared_forms(own: Tokens, host: _Host, tokens: numpy.ndarray, words: numpy.ndarray) -> Column:
    is_later = numpy.append(False, tokens[1:] == tokens[:-1])[: len(tokens)]
    shared = numpy.flatnonzero(is_later | numpy.roll(is_later, -1))
    listed = [""] * len(shared)
    if own.forms:
        listed = Column(own.forms.codes[words[shared]], own.forms.values).strings()
    spans = own.spans[words[shared]].tolist()
    codes = numpy.zeros(len(tokens), "int32")
    codes[shared] = numpy.arange(1, len(shared) + 1)
    forms = (form or host.text(*span) for form, span in zip(listed, spans, strict=True))
    return Column(codes, ["", *forms])


def _describe_parts(
    parsed: Annotations,
    host: _Host,
    tokens: numpy.ndarray,
    is_main: numpy.ndarray,
    is_first: numpy.ndarray,
) -> None:
    """A token that is a lesser part of a word is its own lemma, and `flat` unless it is a mark."""
    parts = numpy.flatnonzero(~is_main)
    marks = parts[host.is_punct[tokens[parts]] > 0]
    # Their word's lemma would be too long for any one of them.
    pieces = numpy.union1d(parts, parsed.heads[numpy.setdiff1d(parts, marks)])
    changes = [
        ("deprels", parts, ["flat"] * len(parts)),
        ("deprels", marks, ["punct"] * len(marks)),
        ("upos", marks, ["PUNCT"] * len(marks)),
        ("feats", marks, [""] * len(marks)),
        ("lemmas", pieces, [host.text(host.firsts[n], host.ends[n]) for n in tokens[pieces]]),
    ]
    if entities := parsed.columns.get("entities"):
        later = numpy.flatnonzero(~is_first)
        tags = Column(entities.codes[later], entities.values).strings()
        changes.append(("entities", later, [tag and f"I{tag[1:]}" for tag in tags]))
    for name, places, strings in changes:
        if name in parsed.columns:
            parsed.columns[name] = _with_strings(parsed.columns[name], places, strings)


def _with_strings(column: Column, places: numpy.ndarray, strings: list[str]) -> Column:
    (codes, values), added = column, Column.of(strings)
    codes[places] = added.codes + len(values)
    if isinstance(values, PackedStrings):
        more = PackedStrings.of(added.values)
        offsets = numpy.append(values.offsets, values.offsets[-1] + more.offsets[1:])
        return Column(codes, PackedStrings(values.data[: values.offsets[-1]] + more.data, offsets))
    return Column(codes, (*values, *added.values))


def list_words(docs: list[Doc], parsed: Annotations) -> None:
    """Gives each token of several words its list, in place of any from an earlier parse."""
    assert parsed.positions is not None and parsed.shared_forms
    codes, forms = parsed.shared_forms
    for doc, (first, end) in zip(docs, pairwise(parsed.bounds), strict=True):
        word_lists.forget_words(doc)
        word_lists.list_words(doc, parsed.positions[first:end], codes[first:end], forms)
