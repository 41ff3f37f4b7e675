"""The extension `token._.mwt_words`, which lists the words of a token that doesn't spell them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc, Token

EXTENSION = "mwt_words"
# Characters from a token to a word's head. Unlike "head", it holds when Docs are cut, joined or
# retokenised.
HEAD_OFFSET = "head_offset"
# In a Doc, an arc from any of a token's words comes from the token. So a word that the token does
# not stand for lists its own dependents: the offset of each one's token, and its place in that.
DEPENDENTS = "dependents"
WordList = list[dict[str, Any]]


def register() -> None:
    if not Token.has_extension(EXTENSION):
        Token.set_extension(EXTENSION, getter=_get, setter=_set)


def _get(token: Token) -> WordList | None:
    words = token.doc.user_data.get(key_at(token.idx), [])
    return with_present_heads(token, words) if _are_of(token, words) else None


def _set(token: Token, words: WordList | None) -> None:
    token.doc.user_data[key_at(token.idx)] = words


def _are_of(token: Token, words: WordList | None) -> bool:
    """The token may have been merged or split since they were listed."""
    return bool(words and words[0].get("token") == token.text)


def with_present_heads(token: Token, words: WordList) -> WordList:
    """The listed words, each with the index that its head has in the token's Doc now."""
    main = next((word["head"] for word in words if word.get("is_head")), None)
    present = [dict(word) for word in words]
    for word in present:
        offset = word.pop(HEAD_OFFSET, None)
        word.pop(DEPENDENTS, None)
        if main is not None and (word["is_head"] or (word["head"] == main and offset != 0)):
            word["head"] = token.head.i
        elif offset is not None:
            word["head"] = _index_at(token, token.idx + offset)
    return present


def dependents_of(token: Token, word: dict[str, Any]) -> list[tuple[int, int]]:
    """Each one's token, and its place in that, for a word that the token does not stand for."""
    listed = word.get(DEPENDENTS, ())
    return [(_index_at(token, token.idx + offset), place) for offset, place in listed]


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
        words = doc.user_data.setdefault(key_at(token.idx), [])
        words.append({"form": forms[code], "token": token.text})


def forget_words(doc: Doc) -> None:
    register()
    for key in [
        key for key in doc.user_data if type(key) is tuple and key[:2] == ("._.", EXTENSION)
    ]:
        del doc.user_data[key]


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
        words = doc.user_data[key_at(offset)]
        if position < len(doc) and (token := doc[position]).idx == offset and _are_of(token, words):
            yield position, words


def key_at(offset: int) -> Any:
    """spaCy's own key for a token's extension."""
    return "._.", EXTENSION, offset, None
