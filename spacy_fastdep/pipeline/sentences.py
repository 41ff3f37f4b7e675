"""CoNLL-U sentences through any pipeline."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.util import minibatch

from ..annotations import Document
from ..formats.conllu.conversion import fill_sentences
from ..formats.conllu.sentence import Sentence
from .docs.conllu import unparsed_doc
from .docs.conversion import from_docs
from .host import given_words
from .loading import needs_tags

_BATCH_SIZE = 1024


def parse_sentences(nlp: Language, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    with_tags = needs_tags(nlp)
    for batch in minibatch(sentences, _BATCH_SIZE):
        given = (unparsed_doc(nlp.vocab, sentence, with_tags) for sentence in batch)
        docs = list(nlp.pipe(given, batch_size=_BATCH_SIZE, component_cfg=given_words(nlp)))
        fill_sentences(
            batch, from_docs([Document(doc.text) for doc in docs], zip(docs), are_given=True)
        )
        yield from batch
