from collections import Counter
from itertools import islice

import numpy
import pytest
import spacy
from support import toy

from spacy_fastdep.distillation import student
from spacy_fastdep.distillation.data_split import DataSplit
from spacy_fastdep.errors import UserError
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.model import parameters
from spacy_fastdep.parser.inventory import Inventory
from spacy_fastdep.parser.settings import Settings
from spacy_fastdep.training import segmenter
from spacy_fastdep.training.batches import BatchMaker
from spacy_fastdep.training.corpus import Lessons, PackedCorpus
from spacy_fastdep.training.counts import CorpusCounts


def flat(text):
    rows = [
        [str(n), form, "_", "X", "_", "_", str(int(n > 1)), "dep" if n > 1 else "root", "_", "_"]
        for n, form in enumerate(text.split(), 1)
    ]
    return Sentence(rows)


def numbered(count, word="silver"):
    return [flat(f"{word} sentence {n}") for n in range(count)]


def test_dev_text_is_left_out_however_it_is_split():
    long = "one two three four five six seven eight nine ten"
    curriculum = DataSplit([flat("I do n't know ."), flat(long)])
    curriculum.add_silver(map(flat, ["i don’t KNOW", f"and {long[:-4]}", "I know", "I know !"]))
    assert (curriculum.n_in_dev, curriculum.n_repeated, len(curriculum.corpus)) == (2, 1, 1)


@pytest.mark.parametrize("dev", [[], [flat("given dev")]])
def test_what_is_held_out_is_silver_and_is_never_trained_on(dev):
    curriculum = DataSplit(dev)
    curriculum.add_gold(numbered(30, "gold"))
    curriculum.add_silver(numbered(200) + numbered(200))
    curriculum.hold_out()
    census = curriculum.corpus.census(curriculum.is_used)
    apart = curriculum.held_out + ([] if dev else curriculum.dev)
    assert len(apart) == (10 if dev else 20) and census.texts["gold"] == 30

    lessons = Lessons(curriculum.corpus, census, census.extend(Inventory()))
    runs = list(islice(student._mixed(lessons, curriculum), 2000))
    texts = numpy.array(list(curriculum.corpus.numberings["texts"]))
    words = numpy.concatenate([texts[lessons.columns["texts"][run]] for run in runs]).reshape(-1, 3)
    met = {" ".join(row) for row in words}
    assert len(met) == 230 - len(apart) and not met & {one.text().strip() for one in apart}
    assert (words[:, 0] == "gold").mean() == pytest.approx(60 / (260 - len(apart)), abs=0.01)


def test_other_scripts_are_compared_by_their_own_units():
    chinese = "水獭每天早上在河边的芦苇里捉鱼"
    curriculum = DataSplit([flat(chinese)])
    curriculum.add_silver(map(flat, [f"{chinese}他走了", "लड़की गयी", "लड़का गया"]))
    assert (curriculum.n_in_dev, curriculum.n_repeated, len(curriculum.corpus)) == (1, 0, 2)


def test_an_xpos_that_silver_gives_alone_has_a_class_however_rare_in_gold():
    tags = Counter({("ADJ", "JJ"): 9000, ("ADJ", "JJS"): 400, ("", "JJ"): 10**7, ("", "JJS"): 99})
    assert CorpusCounts(tags=tags).extend(Inventory()).tags == (("ADJ", "JJ"), ("ADJ", "JJS"))


def test_too_little_silver_is_refused():
    curriculum = DataSplit([])
    curriculum.add_silver(numbered(19))
    with pytest.raises(UserError, match="only 19"):
        curriculum.hold_out()


def test_packed_sentences_make_the_batch_that_docs_make():
    sentences = toy.sentences(12, crossing=True)
    corpus = PackedCorpus()
    for sentence in sentences:
        corpus.add(sentence, teaches_starts=True)
    examples = toy.examples(spacy.blank("en"), sentences, per_doc=2)
    census = corpus.census(numpy.ones(12, bool))
    inventory = census.extend(Inventory(), pseudo_projective=True)
    assert inventory == CorpusCounts.of(examples).extend(Inventory(), pseudo_projective=True)
    assert sum(len(column) * column.itemsize for column in corpus.columns.values()) == (
        17 * corpus.n_words
    )

    lessons = Lessons(corpus, census, inventory)
    make_batch = BatchMaker(inventory, Settings.from_json({}))
    numpy.random.seed(0)
    expected = make_batch(examples)
    numpy.random.seed(0)
    runs = [range(*run) for run in lessons.runs(numpy.arange(12), 2)]
    numpy.testing.assert_equal(make_batch.from_lesson(lessons.lesson(runs)), expected)


def test_a_shy_segmenter_s_threshold_is_lowered(toy_nlp, monkeypatch):
    monkeypatch.setattr(segmenter, "SHIFTS", (0.0, 100.0, 200.0))
    parser = toy_nlp.get_pipe("fast_dep")
    weights = parameters.dump(parser.model)
    weights["segmenter.output.b"][1] -= 100
    parser.from_bytes(parser.to_bytes())
    assert toy.scores(toy_nlp)["sents_f"] < 0.1
    segmenter.tune_threshold(parser, toy.sentences(30, seed=7))
    assert toy.scores(toy_nlp)["sents_f"] > 0.9


def test_a_segmenter_is_retrained_and_nothing_else(monkeypatch):
    monkeypatch.setattr(segmenter, "BATCH_SIZE", 200)
    nlp, corpus = toy.trained(steps=0, blocks=toy.ACCURATE), PackedCorpus()
    parser = nlp.get_pipe("fast_dep")
    for sentence in toy.sentences(60):
        corpus.add(sentence, teaches_starts=True)
    lessons = Lessons(corpus, corpus.census(numpy.ones(60, bool)), parser._inventory)
    before = parameters.dump(parser.model)
    assert toy.scores(nlp)["sents_f"] < 0.5
    runs = student._shuffled(lessons.runs(numpy.arange(60), 2))
    segmenter.retrain_segmenter(parser, lessons, runs, 1)
    assert toy.scores(nlp)["sents_f"] > 0.9
    after = parameters.dump(parser.model)
    changed = {name.split(".")[0] for name in before if (before[name] != after[name]).any()}
    assert changed == {"window", "segmenter"}
