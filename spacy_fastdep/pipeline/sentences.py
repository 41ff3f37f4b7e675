"""CoNLL-U sentences through any pipeline."""

from collections.abc import Iterable, Iterator

from spacy.language import Language

from ..formats.conllu.sentence import Sentence
from .docs.conllu import fill_predictions, unparsed_doc
from .loading import needs_tags

_BATCH_SIZE = 1024


def parse_sentences(nlp: Language, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    with_tags = needs_tags(nlp)
    pairs = ((unparsed_doc(nlp.vocab, sentence, with_tags), sentence) for sentence in sentences)
    for doc, sentence in nlp.pipe(pairs, as_tuples=True, batch_size=_BATCH_SIZE):
        fill_predictions(sentence, doc)
        yield sentence
