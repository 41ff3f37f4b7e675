"""With a tiny encoder that is built here. Skipped without the `teacher` extra."""

import os

import numpy
import pytest
import spacy
from support import inflected, named, toy
from support.commands import figures, succeeds

from spacy_fastdep import train
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.recipes import stages
from spacy_fastdep.recipes.teacher import bundled
from spacy_fastdep.training.tokenizer.texts import GoldToken, sentence_of

need = __import__ if os.environ.get("FASTDEP_REQUIRE_TEACHER") else pytest.importorskip
torch, transformers, tokenizers = map(need, ["torch", "transformers", "tokenizers"])

from spacy_fastdep.recipes import common_teacher  # noqa: E402
from spacy_fastdep.recipes.teacher import annotator, heads, learning  # noqa: E402
from spacy_fastdep.recipes.teacher.encoder import Encoder, Unit, units_of  # noqa: E402


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """A common teacher of the toy grammar, saved as the bundled one is."""
    folder = tmp_path_factory.mktemp("common")
    words = {row[1] for sentence in inflected.sentences(99) for row in sentence.rows}
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted(f"▁{word}" for word in words)]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(one, -1.0) for one in pieces], 3))
    tokenizer.normalizer = tokenizers.normalizers.NFKC()
    tokenizer.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.RobertaConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    encoder, schedule = Encoder(str(folder), torch.device("cpu")), learning.Schedule(6, 100, 0.003)
    at = [stages.Saved(folder / name / "checkpoint") for name in bundled.HEADS]
    syntax = learning.learn_syntax(encoder, [toy.sentences(40)], None, schedule, at[0])
    entities = learning.learn_entities(encoder, named.sentences(150), None, schedule, at[1])
    bundled.write({"encoder": str(folder), "syntax": syntax, "entities": entities}, folder / "own")
    return folder / "own"


@pytest.fixture
def options(weights, tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "FOLDER", weights)
    monkeypatch.setattr(common_teacher, "BATCH_WORDS", 150)
    monkeypatch.setattr(common_teacher, "EPOCHS", (6, 6))
    treebank = inflected.write(tmp_path / "a.conllu", inflected.sentences(70))
    lines = (sentence.text() for sentence in inflected.sentences(450))
    (text := tmp_path / "a.txt").write_text("\n".join(lines))
    return {"treebanks": treebank, "text": text, "lang": "xx", "config": toy.small_config(tmp_path)}


def test_a_treebank_and_text_give_a_whole_student(options, tmp_path):
    given = [options["treebanks"], "--text", options["text"], "--config", options["config"]]
    found = figures(succeeds("train", *given, "--lang", "xx", "-o", tmp_path / "model").stdout)
    assert min(found[name] for name in ("XPOS", "UFeats", "LAS", "Entities")) > 90
    doc = spacy.load(tmp_path / "model")("the small otter sees the pond .")
    assert [span.label_ for span in doc.ents] == ["PET", "PLACE"] and doc[3].lemma_ == "see"
    silver = list(read_conllu(tmp_path / "model.silver.conllu", Faults()))
    assert all("# entities = model-labelled" in sentence.comments for sentence in silver)


def test_adapting_goes_on_after_a_crash_and_gives_the_same_labels(options, tmp_path, monkeypatch):
    train(output=tmp_path / "whole", max_steps=1, **options)
    calls, loss = iter(range(10_000)), heads.SyntaxHead.loss
    monkeypatch.setattr(stages, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(
        heads.SyntaxHead, "loss", lambda *a: 1 / 0 if next(calls) == 9 else loss(*a)
    )
    with pytest.raises(ZeroDivisionError):
        train(output=tmp_path / "cut", max_steps=1, **options)
    train(output=tmp_path / "cut", max_steps=1, **options)
    (whole, cut) = (
        next(tmp_path.glob(f".{n}.*/teacher_of_syntax-*/result")) for n in ("whole", "cut")
    )
    assert whole.read_bytes() == cut.read_bytes()
    assert len({path.read_bytes() for path in tmp_path.glob("*.silver.conllu")}) == 1


def test_the_bundled_weights_fit_the_heads():
    teacher = bundled.read()
    for head, kind in zip(bundled.HEADS, (heads.SyntaxHead, heads.EntityHead), strict=True):
        arrays = {name: torch.tensor(one) for name, one in teacher[head]["arrays"].items()}
        kind(teacher[head]["classes"], 768).load_state_dict(arrays)
    assert teacher["entities"]["types"] == ["LOC", "ORG", "PER"]


def test_a_token_that_its_words_do_not_spell_is_read_as_it_stands():
    tokens = [GoldToken("du", True, ("de", "le")), GoldToken("don't", False, ("do", "n't"))]
    assert units_of(sentence_of([*tokens, GoldToken(".", True)])) == [
        Unit("du", True, 2), Unit("do", True, 1), Unit("n't", False, 1), Unit(".", False, 1)
    ]  # fmt: skip


def test_a_sentence_longer_than_the_encoder_can_read_gets_a_vector_for_each_word(
    weights, monkeypatch
):
    monkeypatch.setattr(bundled, "FOLDER", weights)
    encoder = Encoder(bundled.read()["encoder"], torch.device("cpu"))
    vectors = encoder([[Unit("otter", True, 1)] * 1500, [Unit("\u200b", False, 1)]])
    assert len(vectors) == 1501 and vectors.isfinite().all() and vectors.any(1).all()


@pytest.mark.parametrize("length", [1, 2, 3, 9, 40])
def test_any_scores_give_one_tree(length):
    for scores in numpy.random.default_rng(length).normal(size=(30, length, length)):
        found = numpy.array(annotator.best_tree(scores))
        ends = numpy.arange(length)
        for _ in range(length):
            ends = found[ends]
        assert set(ends) == {scores.diagonal().argmax()}
