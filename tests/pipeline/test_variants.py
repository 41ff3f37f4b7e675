"""Each choice trains until it fits, saves, loads, and parses natively as Thinc would."""

import pickle

import numpy
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from support import toy
from support.trees import annotations, arcs, assert_sound
from support.variants import OWNED, PRETRAINED, SHARED, VARIANTS, trained

from benchmarks.accuracy import fidelity
from spacy_fastdep.errors import UserError
from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM, XPOS
from spacy_fastdep.model.optimizers.adaptive import adadelta_v1, adagrad_v1

TEXT = "the grey otter sees the frog near the pond ."


def jumbled():
    """Sentences outside the grammar, whose close calls would show up any difference."""
    sentences, rng = toy.sentences(40, seed=7), numpy.random.default_rng(0)
    for rows in (sentence.rows for sentence in sentences):
        for row, other in zip(rows, rng.permutation([row[1:5] for row in rows]), strict=True):
            row[1:5] = other.tolist()
        rows[0][FORM] = rng.choice([rows[0][FORM], "newt", "Unknown"]).item()
    return sentences


@pytest.mark.slow
@pytest.mark.parametrize("blocks", VARIANTS, ids=lambda blocks: str(blocks)[:90])
def test_variant(blocks, tmp_path):
    nlp = trained(blocks)
    las = toy.scores(nlp)["dep_las"]
    # Without its children, a noun after the verb may be the object or follow a preposition.
    assert las == 1 or (las > 0.9 and blocks == {"classifier": {"slots": "no_arcs"}})
    assert fidelity.compare_with_floats(nlp, toy.sentences(20))["% of arcs the same"] == 100
    assert fidelity.compare_with_floats(nlp, jumbled())["% of arcs the same"] > 93

    nlp.to_disk(tmp_path)
    loaded, parser = spacy.load(tmp_path), nlp.get_pipe("fast_dep")
    assert loaded.get_pipe("fast_dep").to_bytes() == parser.to_bytes()
    assert toy.scores(loaded)["dep_las"] == las

    treebank = toy.sentences(9)
    treebank[0].rows[0][DEPREL], treebank[0].rows[0][XPOS] = "new", "NEW"
    parser.extend(lambda: toy.examples(nlp, treebank))
    assert toy.scores(nlp)["dep_las"] == las
    assert nlp.update(toy.examples(nlp, treebank))["fast_dep"] > 0


@pytest.mark.parametrize("optimizer", [adagrad_v1(0.05), adadelta_v1(eps=1e-5, L2=1e-4)])
def test_the_papers_optimizers_fit(optimizer):
    assert toy.scores(trained({}, 250, optimizer))["dep_las"] == 1


def test_extra_layers_start_at_the_identity():
    model = trained({"classifier": {"extra_layers": 2}}, 0).get_pipe("fast_dep").model
    extra = [
        node.get_param("W") for node in model.walk() if "extra" in node.name and node.param_names
    ]
    assert len(extra) == 2 and all((numpy.eye(32) == W).all() for W in extra)


def test_a_model_that_reads_tags_says_when_it_finds_none(toy_nlp):
    nlp = trained({"tags": {"source": "xpos"}})
    with pytest.raises(UserError, match="reads XPOS tags, and 'the grey.* has none"):
        nlp(TEXT)
    nlp.add_pipe("fast_dep", "tagger", config={"pretrained": None}, first=True).from_bytes(
        toy_nlp.get_pipe("fast_dep").to_bytes()
    )
    assert arcs(nlp(TEXT)) == arcs(toy_nlp(TEXT))


def test_outside_tags_are_refused_if_the_data_has_none():
    treebank = toy.sentences(5)
    for row in (row for sentence in treebank for row in sentence.rows):
        row[XPOS] = "_"
    with pytest.raises(UserError, match="is to read XPOS tags"):
        toy.trained(treebank, blocks={"tags": {"source": "xpos"}})


@pytest.mark.parametrize(("noise", "low", "high"), [(0, 1, 1), (0.5, 0.5, 0.65)])
def test_training_reads_another_taggers_tags_with_noise(noise, low, high):
    nlp = trained({"tags": {"source": "upos", "noise": noise}}, 0)
    parser, data = nlp.get_pipe("fast_dep"), toy.examples(nlp)
    for token in (token for example in data for token in example.predicted):
        token.pos_ = "VERB"
    tags = toy.batch(nlp, data).inputs.tags
    assert (
        low <= (tags == parser.trainable.inventory.outside_tag_rows("upos")["VERB"]).mean() <= high
    )


def test_pretrained_vectors_add_words_and_stay_fixed():
    nlp = trained(PRETRAINED, 20)
    parser = nlp.get_pipe("fast_dep")
    (layer,) = [node for node in parser.model.walk() if "vectors" in node.param_names]
    kept = layer.get_param("vectors")[parser.trainable.inventory.word_rows["newt"]]
    ratios = kept / nlp.vocab.get_vector("Newt")
    assert ratios == pytest.approx([ratios[0]] * 10)


def test_missing_vectors_are_an_error():
    with pytest.raises(UserError, match="has no vectors"):
        toy.trained(blocks=PRETRAINED)


@pytest.mark.parametrize("blocks", [OWNED, SHARED], ids=["owned", "shared"])
def test_a_tok2vec_learns_from_misaligned_tokens_and_can_be_pickled(blocks, tmp_path):
    nlp = trained(blocks, 3)
    tok2vec = nlp.pipeline[0][1].model if blocks is SHARED else nlp.get_pipe("fast_dep")._tok2vec
    reference, before = toy.examples(nlp)[0].reference, tok2vec.to_bytes()
    words = [reference[:2].text, *(token.text for token in reference[2:])]
    toy.fit(nlp, [Example(Doc(nlp.vocab, words), reference)], 1)
    assert tok2vec.to_bytes() != before
    for doc in nlp.pipe(["", " ", f"\n{TEXT}  {TEXT}"]):
        assert_sound(doc)
    # A listener can be pickled only until it has been trained.
    nlp.to_disk(tmp_path)
    assert annotations(pickle.loads(pickle.dumps(spacy.load(tmp_path)))(TEXT)) == annotations(
        nlp(TEXT)
    )


def test_a_saved_tok2vec_needs_its_config_and_its_file(tmp_path):
    nlp = trained(OWNED, 1)
    with pytest.raises(UserError, match="it reads a tok2vec"):
        toy.untrained().get_pipe("fast_dep").from_bytes(nlp.get_pipe("fast_dep").to_bytes())
    nlp.to_disk(tmp_path)
    (tmp_path / "fast_dep" / "tok2vec.bin").write_bytes(b"cut")
    with pytest.raises(UserError, match="tok2vec.bin: it is missing, damaged"):
        spacy.load(tmp_path)


def test_a_tok2vec_with_nan_weights_is_refused_and_changes_nothing():
    good, bad = (trained(OWNED, steps) for steps in (30, 1))
    before = annotations(good(TEXT))
    for node in bad.get_pipe("fast_dep")._tok2vec.walk():
        for name in node.param_names:
            node.get_param(name)[:] = numpy.nan
    with pytest.raises(UserError, match="NaN"):
        bad(TEXT)
    with pytest.raises(UserError, match="NaN"):
        good.get_pipe("fast_dep").from_bytes(bad.get_pipe("fast_dep").to_bytes())
    assert annotations(good(TEXT)) == before
