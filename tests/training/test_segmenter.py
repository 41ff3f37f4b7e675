import pytest
import spacy
from support import toy

from spacy_fastdep import train
from spacy_fastdep.recipes.recipe import bundled_configs
from spacy_fastdep.training.gold import from_conllu
from spacy_fastdep.training.segmenter.templates import START, Templates
from spacy_fastdep.training.segmenter.threshold import best_start_shift
from spacy_fastdep.training.text.boundaries import Boundaries
from spacy_fastdep.training.text.statistics import TextStatistics
from spacy_fastdep.training.tokenizer.texts import GoldToken, sentence_of


@pytest.mark.slow
@pytest.mark.parametrize("config", ["accurate", "fast"])
def test_a_student_gets_a_segmenter_that_is_trained_alone(config, tmp_path):
    silver = toy.write(tmp_path / "silver.conllu", 200)
    own = tmp_path / "own.cfg"
    own.write_text(bundled_configs()[config].read_text().replace("words = 200000", "words = 1000"))
    train(silver=silver, lang="xx", config=own, max_steps=1, output=tmp_path / "model")
    sentences = toy.sentences(20, seed=5)
    doc = spacy.load(tmp_path / "model")("".join(one.text() for one in sentences))
    assert [len(span) for span in doc.sents] == [len(one.words) for one in sentences]


def test_sentences_whose_starts_are_in_doubt_shift_nothing(toy_nlp):
    doubtful = [from_conllu(sentence, teaches_starts=False) for sentence in toy.sentences(5)]
    assert best_start_shift(toy_nlp.get_pipe("fast_dep").trainable, [doubtful]) == 0


def test_templates_are_filled_from_real_sentences_or_else_left_out():
    text = "The tide came in over the wall"
    tokens = [GoldToken(word, word != "wall") for word in text.split()] + [GoldToken(".", True)]
    rules = Boundaries(TextStatistics(["He said „go“ to the men."] * 5), ["ca."])
    own = ["¶{sentence} {yes,no} ¶{open}{a}{close}", "¶{Name} left."]
    passages = list(Templates([sentence_of(tokens)] * 9, rules, False).passages(own, 300))
    assert len(passages) == 300 and all(one.startswith(START) for one in passages)
    assert not any("{" in one or one.endswith("left.") for one in passages)
    for wanted in f"¶{text}. yes ¶„", f'¶{text}. no ¶"', f"¶**{text}.** ¶The", " ca. 12 ":
        assert any(wanted in one for one in passages), wanted
