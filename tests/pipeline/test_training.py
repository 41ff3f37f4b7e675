import numpy
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from support import toy
from support.trees import annotations
from thinc.api import Adam

from spacy_fastdep.errors import UserError
from spacy_fastdep.formats.conllu.sentence import DEPREL, HEAD, UPOS, XPOS
from spacy_fastdep.pipeline.examples import pack
from spacy_fastdep.storage.inventory import Inventory
from spacy_fastdep.training.classes import Classes
from spacy_fastdep.training.counts import CorpusCounts

TEXT = "the grey otter sees the frog near the pond ."


def blanked(*columns, share=1.0):
    treebank, rng = toy.sentences(60), numpy.random.default_rng(0)
    for row in (row for sentence in treebank for row in sentence.rows):
        if rng.random() < share:
            for column in columns:
                row[column] = "_"
    return treebank


def test_learns_trees_tags_and_sentences(toy_nlp):
    scores = toy.scores(toy_nlp)
    assert [scores[name] for name in ("dep_las", "pos_acc", "tag_acc", "sents_f")] == [1] * 4


def test_the_seed_decides_the_weights():
    first, same, other = (
        toy.trained(seed=seed, steps=5).get_pipe("fast_dep").to_bytes() for seed in (1, 1, 2)
    )
    assert first == same != other


def test_word_dropout_is_drawn_for_each_batch(toy_nlp):
    toy_nlp.get_pipe("fast_dep").trainer.make_batch.noise.drop_rates[:] = 0.5
    first, second = (toy.batch(toy_nlp, toy.examples(toy_nlp)).inputs.words == 0 for _ in range(2))
    assert 0.4 < first.mean() < 0.6 and (first != second).any()


def test_one_sentence_a_doc_still_teaches_splitting(toy_blocks):
    assert toy.scores(toy.trained(per_doc=1, blocks=toy_blocks))["sents_f"] == 1


def test_missing_heads(toy_blocks):
    nlp = toy.trained(blanked(HEAD, DEPREL, share=0.2), blocks=toy_blocks)
    assert toy.scores(nlp)["dep_las"] > 0.95
    assert "_" not in nlp.get_pipe("fast_dep").labels


@pytest.mark.parametrize(("column", "expected"), [(UPOS, ("", "DT")), (XPOS, ("DET", "DET"))])
def test_only_one_kind_of_tag(toy_blocks, column, expected):
    token = toy.trained(blanked(column), blocks=toy_blocks)(TEXT)[0]
    assert (token.pos_, token.tag_) == expected


def test_unannotated_punctuation_still_teaches_sentences():
    treebank = toy.sentences(60)
    for sentence in treebank:
        sentence.rows[-1][HEAD] = sentence.rows[-1][DEPREL] = "_"
    starts = [sentence.start for sentence in toy.trained(treebank)(f"{TEXT} {TEXT}").sents]
    assert set(starts) - {9, 19} == {0, 10}


def test_examples_for_other_components_change_nothing(toy_nlp, toy_bytes):
    example = Example.from_dict(toy_nlp.make_doc(TEXT), {"entities": [(9, 14, "ANIMAL")]})
    toy_nlp.add_pipe("ner").initialize(lambda: [example])
    toy.fit(toy_nlp, [example] * 3, steps=3)
    assert toy_nlp.get_pipe("fast_dep").to_bytes() == toy_bytes


def test_untagged_words_give_the_tagger_no_gradient():
    nlp = toy.trained(steps=1)
    nlp.update(toy.examples(nlp, blanked(UPOS, XPOS)), sgd=False)
    nodes = {node.name: node for node in nlp.get_pipe("fast_dep").model.walk()}
    assert nodes["parser.hidden"].get_grad("W").any()
    assert not nodes["tagger.hidden"].get_grad("W").any()


def test_no_tags():
    with pytest.warns(UserWarning, match="has no tags"):
        nlp = toy.trained(blanked(UPOS, XPOS))
    assert toy.scores(nlp)["dep_las"] > 0.95
    assert not nlp(TEXT).has_annotation("TAG")


def test_a_rare_pair_of_tags_gets_no_class_but_teaches_its_upos(toy_nlp):
    counts = CorpusCounts()
    counts.tags.update({("NOUN", "NN"): 100_000, ("NOUN", "ODD"): 1, ("SYM", "$"): 1})
    assert counts.extend(Inventory()).tags == (("NOUN", "NN"), ("SYM", "$"))
    parser = toy_nlp.get_pipe("fast_dep")
    mask = Classes(parser.trainable.inventory).tag_mask(("NOUN", "ODD"))
    assert mask.tolist() == [tag == ("NOUN", "NN") for tag in parser.trainable.inventory.tags]


def test_no_arcs_are_refused():
    with pytest.raises(UserError, match="no labelled arcs"):
        toy.trained(blanked(HEAD, DEPREL))


def test_a_cycle_is_refused(toy_nlp):
    doc = Doc(toy_nlp.vocab, ["a", "b", "c"], heads=[1, 0, 2], deps=["det", "det", "ROOT"])
    with pytest.raises(UserError, match="cycle"):
        toy_nlp.update([Example(toy.bare(doc), doc)])


def test_misaligned_tokens_train_on_the_reference():
    nlp = toy.untrained()
    data = [Example(Doc(nlp.vocab, [e.text.strip()]), e.reference) for e in toy.examples(nlp)]
    nlp.initialize(lambda: data)
    toy.fit(nlp, data)
    assert toy.scores(nlp)["dep_las"] > 0.95


def test_crossing_arcs_are_counted_and_restored():
    treebank = toy.sentences(60, crossing=True)
    nlp = toy.trained(treebank)
    parser, counts = nlp.get_pipe("fast_dep"), pack(toy.examples(nlp, treebank)).counts()
    assert counts.n_lifted_arcs == sum(" of " in sentence.text() for sentence in treebank)
    assert toy.scores(nlp, crossing=True)["dep_las"] == 1
    parser.trainable = parser.trainable.without_lowering()
    assert toy.scores(nlp, crossing=True)["dep_las"] < 0.97
    assert toy.fit(nlp, toy.examples(nlp, treebank), steps=1)[0] < 1


@pytest.mark.parametrize("way", ["add_label", "extend"])
def test_a_label_first_seen_after_initialising(toy_nlp, way):
    parser, treebank = toy_nlp.get_pipe("fast_dep"), toy.sentences(60)
    for row in (row for sentence in treebank for row in sentence.rows):
        row[DEPREL] = row[DEPREL].replace("amod", "colour")
    data, before = toy.examples(toy_nlp, treebank), annotations(toy_nlp(TEXT))
    with pytest.raises(UserError, match="'colour' was not in the data.*add_label"):
        toy_nlp.update(data)
    parser.add_label("colour") if way == "add_label" else parser.extend(lambda: data)
    assert annotations(toy_nlp(TEXT)) == before
    toy.fit(toy_nlp, data, steps=60)
    assert toy_nlp(TEXT)[1].dep_ == "colour"


def test_label_data_sets_up_another_component(toy_nlp):
    source, parser = toy_nlp.get_pipe("fast_dep"), toy.untrained().get_pipe("fast_dep")
    parser.initialize(lambda: toy.examples(toy_nlp)[:1], labels=source.label_data)
    assert parser.label_data == source.label_data


def test_parsing_follows_the_weights(toy_nlp):
    parser, before = toy_nlp.get_pipe("fast_dep"), annotations(toy_nlp(TEXT))
    nodes = [node for node in parser.model.walk() if "W" in node.param_names]
    with toy_nlp.use_params({(node.id, "W"): -node.get_param("W") for node in nodes}):
        assert annotations(toy_nlp(TEXT)) != before
    assert annotations(toy_nlp(TEXT)) == before
    parser.update(toy.examples(toy_nlp))
    assert annotations(toy_nlp(TEXT)) == before
    parser.finish_update(Adam(5.0))
    assert annotations(toy_nlp(TEXT)) != before


def test_initialize_warns_before_discarding_weights(toy_nlp):
    with pytest.warns(UserWarning, match="discards the weights"):
        toy_nlp.initialize(lambda: toy.examples(toy_nlp))
    assert toy.scores(toy_nlp)["dep_las"] < 0.5


def test_a_configured_architecture_gets_no_bundled_weights():
    assert spacy.blank("en").add_pipe("fast_dep", config={"model": toy.model()}).labels == ()


def test_an_untrained_component_says_how_to_train():
    nlp = spacy.blank("xx")
    nlp.add_pipe("fast_dep")
    with pytest.raises(UserError, match="spacy_fastdep train .* --lang xx"):
        nlp("Bonjour")


@pytest.mark.parametrize(
    ("config", "cause"), [({"pretrained": "nope"}, "en_ewt_fast"), ({"n_threads": 0}, "at least 1")]
)
def test_bad_options(config, cause):
    with pytest.raises(UserError, match=cause):
        spacy.blank("en").add_pipe("fast_dep", config=config)
