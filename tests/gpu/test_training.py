import numpy
import pytest
import spacy
from support import toy
from support.variants import VARIANTS, trained
from thinc.api import CupyOps, use_ops

from spacy_fastdep.formats.conllu.sentence import DEPREL
from spacy_fastdep.model import layers
from spacy_fastdep.model.optimizers.adaptive import adadelta_v1, adagrad_v1
from spacy_fastdep.model.optimizers.muon import muon_v1
from spacy_fastdep.training import trainer

STEPS = 30


def falls(nlp, optimizer=None):
    losses = toy.fit(nlp, toy.examples(nlp), STEPS, optimizer)
    return numpy.mean(losses[-3:]) < 0.8 * numpy.mean(losses[:3])


@pytest.mark.parametrize("blocks", VARIANTS, ids=lambda blocks: str(blocks)[:90])
def test_every_architecture_trains_and_loads_on_either_device(blocks, tmp_path):
    nlp = trained(blocks, steps=0)
    parser = nlp.get_pipe("fast_dep")
    assert isinstance(parser.model.ops, CupyOps) and falls(nlp)
    # A tok2vec's floats may turn a close call.
    las = pytest.approx(toy.scores(nlp)["dep_las"], abs=0.02 * ("tok2vec" in blocks))
    nlp.to_disk(tmp_path / "from_gpu")
    with use_ops("numpy"):
        on_cpu = spacy.load(tmp_path / "from_gpu")
        assert toy.scores(on_cpu)["dep_las"] == las
        on_cpu.to_disk(tmp_path / "from_cpu")
    back = spacy.load(tmp_path / "from_cpu")
    assert toy.scores(back)["dep_las"] == las

    treebank = toy.sentences(9)
    treebank[0].rows[0][DEPREL] = "new"
    back.get_pipe("fast_dep").extend(lambda: toy.examples(back, treebank))
    assert back.update(toy.examples(back, treebank))["fast_dep"] > 0


@pytest.mark.parametrize(
    "optimizer",
    [adagrad_v1(0.05, grad_clip=1), adadelta_v1(eps=1e-4, L2=1e-4), muon_v1(use_averages=True)],
)
def test_every_optimizer_trains(optimizer):
    assert falls(trained(toy.ACCURATE, 0), optimizer)


def test_longer_sentences_need_no_more_copies_or_waits(traffic):
    nlp, optimizer = trained(toy.ACCURATE, steps=0), muon_v1()
    counts = []
    for sentence in sorted(toy.sentences(30), key=lambda one: len(one.rows))[::29] * 2:
        traffic.clear()
        nlp.update(toy.examples(nlp, [sentence]), sgd=optimizer)
        counts.append(dict(traffic))
    assert counts[2] == counts[3] and counts[2]["uploads"]


def test_a_batch_left_on_the_host_is_caught(traffic, monkeypatch):
    monkeypatch.setattr(trainer, "on_device", lambda xp, batch: batch)
    with pytest.raises(TypeError, match="mixed with"):
        trained({}, steps=1)


@pytest.mark.parametrize(
    "mix", [lambda X: X + numpy.zeros(1), lambda X: numpy.ones(1) * X, numpy.asarray]
)
def test_a_mix_planted_in_a_layer_is_caught(mix, traffic, monkeypatch):
    forward = layers._dense_forward
    monkeypatch.setattr(layers, "_dense_forward", lambda m, X, is_train: forward(m, mix(X), True))
    with pytest.raises(TypeError, match="mixed with"):
        trained({}, steps=1)
