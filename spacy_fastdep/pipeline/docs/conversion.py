"""Between annotations and Docs that they did not come from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy
from spacy.attrs import HEAD, ORTH, POS, SENT_START
from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab, create_vocab

from ...annotations import (
    COLUMNS,
    PROBABILITY,
    ROOT,
    Annotations,
    Column,
    Document,
    Surface,
    encoded,
)
from ...errors import UserError
from ...formats.conllu.sentence import in_ud_order, value_of
from ...formats.noun_chunks import is_universal
from ...runtime.text.normalizer import normalized
from .. import noun_chunks
from . import multiword, norms, probabilities, word_lists
from .builder import DocBuilder
from .writer import COPIES_UPOS, DocWriter


def from_docs(
    documents: Sequence[Document],
    docs: Iterable[Iterable[Doc]],
    are_given: bool = False,
    with_probabilities: bool = False,
) -> Annotations:
    """Each document's parsed Docs, whose words follow one another in its text.

    This gives every column, as there is no telling what a pipeline's components may set. Unless
    the words `are_given`, a token that holds nothing visible is not one.
    """
    data, ends = encoded(document.text for document in documents)
    bounds, spans, starts, heads = [0], list[tuple[int, int]](), list[int](), list[int]()
    strings: dict[str, list[str]] = {name: [] for name in COLUMNS}
    listed: dict[int, word_lists.WordList] = {}
    arc_probs: list[float] = []
    for at, end, own in zip([0, *ends], ends, docs, strict=False):
        for doc in own:
            forms = [doc.vocab.strings[orth] for orth in doc.to_array(ORTH).tolist()]
            positions = [i for i, form in enumerate(forms) if not form.isspace()]
            if not are_given:
                positions = [i for i in positions if normalized(forms[i]).strip()]
            for i in positions:
                spans.append(_locate(forms[i], data, at, end))
                at = spans[-1][1]
            if doc.user_data:
                listed |= _parsed_words(doc, positions, len(heads))
            if with_probabilities:
                arc_probs += [doc[i]._.get(PROBABILITY) or 0.0 for i in positions]
            columns = {name: _strings(doc, name, positions) for name in COLUMNS}
            for word, (head, opens, relation) in enumerate(_tree(doc, positions)):
                heads.append(len(strings["deprels"]) + head)
                starts.append(1 if opens else -1)
                columns["deprels"][word] = relation or columns["deprels"][word] or "dep"
            for name, values in columns.items():
                strings[name] += values
        bounds.append(len(heads))
    all_spans, token_starts = (
        numpy.array(spans, "int32").reshape(-1, 2),
        numpy.ones(len(heads), bool),
    )
    parsed = Annotations(
        bounds,
        numpy.array(starts, "int8"),
        numpy.array(heads, "int32"),
        {name: Column.of(values) for name, values in strings.items()},
        numpy.array(arc_probs, "float32") if with_probabilities else None,
        surface=Surface(documents, data, ends, all_spans, token_starts),
    )
    return multiword.restored(parsed, listed) if listed else parsed


def _parsed_words(doc: Doc, positions: list[int], first: int) -> dict[int, word_lists.WordList]:
    """The words of tokens that don't spell them, with tokens counted as words from `first`."""
    index = {position: first + word for word, position in enumerate(positions)}
    listed = {}
    for position, words in word_lists.listed_words(doc):
        if "head" not in words[0]:
            continue
        token = doc[position]
        listed[index[position]] = present = word_lists.with_present_heads(token, words)
        for word, stored in zip(present, words, strict=True):
            word["head"] = index.get(word["head"])
            found = word_lists.dependents_of(token, stored)
            word["dependents"] = [(index[i], place) for i, place in found if i in index]
    return listed


def _strings(doc: Doc, name: str, positions: list[int]) -> list[str]:
    array = doc.to_array(COLUMNS[name].spacy)
    if name == "xpos" and doc.vocab.cfg.get(COPIES_UPOS):
        array[array == doc.to_array(POS)] = 0
    keys = array[positions].tolist()
    values = [doc.vocab.strings[key] for key in keys]
    if name == "feats":
        ordered = {value: in_ud_order(value_of(value)) for value in set(values)}
        return [ordered[value] for value in values]
    if name == "entities" and any(keys):
        firsts = {next((t.i for t in entity if not t.is_space), None) for entity in doc.ents}
        pairs = zip(positions, values, strict=True)
        return [label and ("B-" if i in firsts else "I-") + label for i, label in pairs]
    return values


def _tree(doc: Doc, positions: list[int]) -> Iterator[tuple[int, bool, str]]:
    """Each word's head, whether it opens a sentence, and its relation if that must change."""
    offsets = doc.to_array(HEAD).view("int64").tolist()
    sentences = numpy.cumsum(doc.to_array(SENT_START) == 1).tolist()
    words = {i: word for word, i in enumerate(positions)}
    sentence, root = None, None
    for i, word in words.items():
        opens, sentence = sentences[i] != sentence, sentences[i]
        root, head = None if opens else root, i + offsets[i]
        # Other parsers let whitespace be a head, or even the root.
        while head not in words and offsets[head]:
            head += offsets[head]
        if head != i and head in words and sentences[head] == sentence:
            yield words[head], opens, ""
        else:
            root = word if root is None else root
            yield root, opens, ROOT if root == word else "dep"


def _locate(form: str, data: bytes, start: int, end: int) -> tuple[int, int]:
    """Whitespace inside a word may differ between the form and the text."""
    first = None
    for part in map(str.encode, form.split()):
        found = data.find(part, start, end)
        if found < 0:
            raise UserError(f"the pipeline gave the word {form[:40]!r}, which is not in the text")
        first, start = found if first is None else first, found + len(part)
    assert first is not None
    return first, start


def to_docs(parsed: Annotations, vocab: Vocab) -> list[Doc]:
    """A Doc for each document, with whitespace tokens where spaCy's tokenizer has them."""
    return _docs_and_positions(parsed, vocab)[0]


def noun_chunks_by_spacy(parsed: Annotations) -> numpy.ndarray:
    """The first word and the end of each, by spaCy's own rule for the model's language."""
    vocab = create_vocab(parsed.lang, get_lang_class(parsed.lang or "xx").Defaults)
    if vocab.get_noun_chunks is None:
        raise UserError(f"there is no rule for noun chunks in {parsed.lang!r} with these labels")
    docs, positions = _docs_and_positions(parsed, vocab)
    found = [numpy.zeros((0, 2), int)]
    for doc, (first, end) in zip(docs, pairwise(parsed.bounds), strict=True):
        if first < end and (chunks := [(span.start, span.end) for span in doc.noun_chunks]):
            found.append(first + positions[first:end].searchsorted(chunks))
    return numpy.concatenate(found)


def _docs_and_positions(parsed: Annotations, vocab: Vocab) -> tuple[list[Doc], numpy.ndarray]:
    assert parsed.surface
    surface, builder = parsed.surface, DocBuilder(vocab)
    if is_universal(set(parsed.columns["deprels"].values)):
        noun_chunks.follow_labels(vocab, True)
    word_lists.register()
    table = norms.of_language(vocab.lang)
    docs, positions = [], numpy.empty(parsed.n_words, "int32")
    for text, bounds in zip(pairwise([0, *surface.ends]), pairwise(parsed.bounds), strict=True):
        own = slice(*bounds)
        words = surface.spans[own], surface.token_starts[own], positions[own]
        docs.append(builder.build(surface.data, *text, *words, table))
        if forms := surface.forms:
            word_lists.list_words(docs[-1], positions[own], forms.codes[own], forms.values)
    by_token = multiword.collapsed(docs, replace(parsed, positions=positions))
    overwrites = dict.fromkeys(parsed.columns.keys() - {"deprels"}, True)
    DocWriter(arcs_cross=True).write(docs, by_token, overwrites)
    probabilities.write(docs, by_token)
    return docs, positions
