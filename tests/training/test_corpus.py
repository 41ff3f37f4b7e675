import numpy
import spacy
from support import toy

from spacy_fastdep.pipeline.examples import pack
from spacy_fastdep.training.corpus import PackedCorpus
from spacy_fastdep.training.gold import from_conllu


def test_conllu_and_docs_fill_the_same_corpus_in_19_bytes_a_word():
    sentences = toy.sentences(12, crossing=True)
    corpus = PackedCorpus(map(from_conllu, sentences))
    from_docs = pack(toy.examples(spacy.blank("en"), sentences, per_doc=2))
    assert corpus.counts() == from_docs.counts() and corpus.counts().n_lifted_arcs
    n_bytes = sum(len(column) * column.itemsize for column in corpus.columns.values())
    assert n_bytes == 19 * corpus.n_words


def test_runs_of_the_corpus_make_the_batch_that_examples_make(toy_nlp):
    sentences, trainer = toy.sentences(12), toy_nlp.get_pipe("fast_dep").trainer
    corpus = PackedCorpus(map(from_conllu, sentences))
    gold = trainer.encode(corpus).batch([range(*run) for run in corpus.runs(numpy.arange(12), 2)])
    numpy.random.seed(0)
    expected = toy.batch(toy_nlp, toy.examples(toy_nlp, sentences, per_doc=2))
    numpy.random.seed(0)
    numpy.testing.assert_equal(trainer.make_batch(gold, trainer.oracle), expected)
