"""Between CoNLL-U sentences and spaCy Docs."""

from collections.abc import Iterable, Iterator

from spacy.attrs import DEP, ORTH, POS, SENT_START, SPACY, TAG
from spacy.attrs import HEAD as DOC_HEAD
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...formats.conllu.sentence import (
    BLANK,
    DEPREL,
    FEATS,
    FORM,
    HEAD,
    LEMMA,
    NO_SPACE,
    UPOS,
    XPOS,
    Row,
    Sentence,
)

# With CONJ, which is UD version 1's CCONJ.
UD_TAGS = frozenset(
    ["ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"]
    + ["PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"]
)


def words_and_spaces(sentence: Sentence) -> tuple[list[str], list[bool]]:
    words, spaces = [], []
    for token in sentence.tokens():
        forms = [word[FORM] for word in token.words]
        words += forms
        # "don't" can be written as "do" + "n't", but "al" is not "a" + "el".
        spaces += ["".join(forms) != token.form] * (len(forms) - 1) + [token.space_after]
    return words, spaces


def unparsed_doc(vocab: Vocab, sentence: Sentence, with_tags: bool = False) -> Doc:
    """The sentence's words, marked as one sentence."""
    words, spaces = words_and_spaces(sentence)
    tags = _tags(sentence.words) if with_tags else {}
    return Doc(vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))], **tags)


def gold_docs(vocab: Vocab, sentences: Iterable[Sentence], per_doc: int) -> Iterator[Doc]:
    """Annotated Docs of up to `per_doc` sentences.

    A sentence with a missing head stands alone, since spaCy derives boundaries from heads.
    """
    group: list[Sentence] = []
    for sentence in sentences:
        is_partial = None in _heads(sentence)
        if is_partial and group:
            yield _gold_doc(vocab, group)
            group = []
        group.append(sentence)
        if is_partial or len(group) == per_doc:
            yield _gold_doc(vocab, group)
            group = []
    if group:
        yield _gold_doc(vocab, group)


def _heads(sentence: Sentence) -> list[int | None]:
    # A Doc can't hold a head without a label.
    pairs = zip(sentence.heads, sentence.words, strict=True)
    return [None if head and row[DEPREL] == BLANK else head for head, row in pairs]


def arcs_of(sentence: Sentence) -> tuple[list[int | None], list[str]]:
    """Each word's head, as an index, and its relation. The root is its own head, as in a Doc."""
    heads: list[int | None] = []
    relations = []
    for word, (head, row) in enumerate(zip(_heads(sentence), sentence.words, strict=True)):
        heads.append(None if head is None else head - 1 if head else word)
        relations.append("" if head is None else row[DEPREL] if head else "ROOT")
    return heads, relations


def tag_pairs(sentence: Sentence) -> list[tuple[str, str]]:
    """Each word's UPOS and XPOS, of which either may be ""."""
    return list(zip(*_tags(sentence.words).values(), strict=True))


def _gold_doc(vocab: Vocab, sentences: list[Sentence]) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    heads: list[int] = []
    deps: list[str] = []
    rows = [row for sentence in sentences for row in sentence.words]
    for sentence in sentences:
        own_heads, relations = arcs_of(sentence)
        heads += [len(words) + (i if head is None else head) for i, head in enumerate(own_heads)]
        deps += relations
        forms, follows = words_and_spaces(sentence)
        words += forms
        spaces += follows
    tree: dict = {"heads": heads, "deps": deps}
    if not any(deps):
        tree = {"sent_starts": [True] + [False] * (len(words) - 1)}
    return Doc(
        vocab,
        words,
        spaces,
        lemmas=[_value(row[LEMMA]) for row in rows],
        morphs=[_features(row[FEATS]) for row in rows],
        **_tags(rows),
        **tree,
    )


def _tags(rows: list[Row]) -> dict:
    upos = [row[UPOS] if row[UPOS] in UD_TAGS else "" for row in rows]
    return {"pos": upos, "tags": [_fine_tag(row) for row in rows]}


def _value(column: str) -> str:
    return "" if column == BLANK else column


def _fine_tag(row: Row) -> str:
    # CoNLL-X has a treebank's own tags where CoNLL-U has UPOS.
    return _value(row[XPOS]) or ("" if row[UPOS] in UD_TAGS else _value(row[UPOS]))


def _features(column: str) -> str:
    # CoNLL-X allows bare values, which spaCy's morphology doesn't.
    return column if all(pair.count("=") == 1 for pair in column.split("|")) else ""


def fill_predictions(sentence: Sentence, doc: Doc) -> None:
    """Write the tree of `doc`, which has the sentence's words, and the tags that it lacks."""
    strings = doc.vocab.strings
    columns = doc.to_array([DEP, POS, TAG]).tolist()
    offsets = doc.to_array(DOC_HEAD).view("int64").tolist()
    for word, (row, offset, ids) in enumerate(zip(sentence.words, offsets, columns, strict=True)):
        dep, upos, xpos = (strings[key] or BLANK for key in ids)
        row[HEAD], row[DEPREL] = (str(word + offset + 1), dep) if offset else ("0", "root")
        row[UPOS] = upos if row[UPOS] == BLANK else row[UPOS]
        row[XPOS] = xpos if row[XPOS] == BLANK else row[XPOS]


def sentences_of(doc: Doc) -> Iterator[Sentence]:
    """A parsed Doc's sentences, without whitespace tokens, which CoNLL-U can't hold."""
    strings = doc.vocab.strings
    orths, spaces, starts, deps, upos, xpos = doc.to_array(
        [ORTH, SPACY, SENT_START, DEP, POS, TAG]
    ).T.tolist()
    offsets = doc.to_array(DOC_HEAD).view("int64").tolist()
    forms = [" ".join(strings[orth].split()) for orth in orths]
    bounds = [i for i, start in enumerate(starts) if start == 1 or i == 0]
    for first, end in zip(bounds, [*bounds[1:], len(doc)], strict=False):
        ids = {i: n for n, i in enumerate((i for i in range(first, end) if forms[i]), 1)}
        rows, root = [], 0
        for i, number in ids.items():
            head = i + offsets[i]
            # Other parsers let whitespace be a head, or even the root.
            while head not in ids and offsets[head]:
                head += offsets[head]
            if head != i and head in ids:
                arc = [str(ids[head]), strings[deps[i]] or "dep"]
            else:
                arc = [str(root), "dep" if root else "root"]
                root = root or number
            is_joined = not spaces[i] and i + 1 < len(doc) and forms[i + 1]
            tags = [strings[upos[i]] or BLANK, strings[xpos[i]] or BLANK]
            misc = NO_SPACE if is_joined else BLANK
            rows.append([str(number), forms[i], BLANK, *tags, BLANK, *arc, BLANK, misc])
        if rows:
            yield Sentence(rows)
