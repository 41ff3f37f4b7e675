import numpy
from support import toy

from spacy_fastdep.model import parameters
from spacy_fastdep.training import segmenter
from spacy_fastdep.training.corpus import PackedCorpus, shuffled
from spacy_fastdep.training.gold import from_conllu


def test_a_segmenter_is_retrained_and_nothing_else(monkeypatch):
    monkeypatch.setattr(segmenter, "BATCH_SIZE", 200)
    nlp = toy.trained(steps=0, blocks=toy.ACCURATE)
    parser, corpus = nlp.get_pipe("fast_dep"), PackedCorpus(map(from_conllu, toy.sentences(60)))
    before = parameters.dump(parser.model)
    assert toy.scores(nlp)["sents_f"] < 0.5
    runs = shuffled(corpus.runs(numpy.arange(60), 2))
    parser.trainable = segmenter.retrain_segmenter(
        parser.trainable, corpus, corpus.counts(), runs, 1
    )
    assert toy.scores(nlp)["sents_f"] > 0.9
    after = parameters.dump(parser.model)
    changed = {name.split(".")[0] for name in before if (before[name] != after[name]).any()}
    assert changed == {"window", "segmenter"}


def test_sentences_whose_starts_are_in_doubt_shift_nothing(toy_nlp):
    doubtful = [from_conllu(sentence, teaches_starts=False) for sentence in toy.sentences(5)]
    assert segmenter.best_start_shift(toy_nlp.get_pipe("fast_dep").trainable, [doubtful]) == 0
