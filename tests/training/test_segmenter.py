import spacy
from support import toy

from spacy_fastdep import train
from spacy_fastdep.training import segmenter
from spacy_fastdep.training.gold import from_conllu


def test_a_student_with_no_window_tagger_gets_a_segmenter_that_is_trained_alone(tmp_path):
    silver = toy.write(tmp_path / "silver.conllu", 200)
    train(silver=silver, lang="xx", config="accurate", max_steps=1, output=tmp_path / "model")
    sentences = toy.sentences(20, seed=5)
    doc = spacy.load(tmp_path / "model")("".join(one.text() for one in sentences))
    assert [len(span) for span in doc.sents] == [len(one.words) for one in sentences]


def test_sentences_whose_starts_are_in_doubt_shift_nothing(toy_nlp):
    doubtful = [from_conllu(sentence, teaches_starts=False) for sentence in toy.sentences(5)]
    assert segmenter.best_start_shift(toy_nlp.get_pipe("fast_dep").trainable, [doubtful]) == 0
