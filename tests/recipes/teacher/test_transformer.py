"""With a tiny RoBERTa that is built here. Skipped without the `teacher` extra."""

import os
import shutil

import numpy
import pytest
import spacy
from spacy.tokens import Doc
from support import toy
from support.commands import error_of, figures, succeeds
from thinc.api import Config

from spacy_fastdep.recipes.recipe import bundled_configs
from spacy_fastdep.recipes.teacher.architecture import build_transformer_v1

need = __import__ if os.environ.get("FASTDEP_REQUIRE_TEACHER") else pytest.importorskip
torch, transformers, tokenizers = map(need, ["torch", "transformers", "tokenizers"])


def build_tiny(folder, kind):
    marks = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces = tokenizers.ByteLevelBPETokenizer(add_prefix_space=True)
    texts = [sentence.text() for sentence in toy.sentences(50)]
    pieces.train_from_iterator(texts, vocab_size=290, special_tokens=marks, show_progress=False)
    pieces.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer = tokenizers.Tokenizer.from_str(pieces.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 70}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=290, num_hidden_layers=3, num_attention_heads=2, **sizes
    )
    config.initializer_range = 0.1
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def teacher_config(folder, name):
    config = Config().from_str(bundled_configs()["teacher"].read_text(), interpolate=False)
    block = config["components"]["fast_dep"]["model"]
    block["tok2vec"].update(name=str(name), layers=2, frozen_layers=1, rate_scale=0.5)
    block["classifier"]["width"] = 32
    config["training"].update(max_steps=250, eval_frequency=250)
    config["training"]["batcher"]["size"] = 100
    config["training"]["optimizer"]["learn_rate"]["initial_rate"] = 0.008
    config.to_disk(folder / "teacher.cfg")
    return folder / "teacher.cfg"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The teacher, and the first weights of its transformer, whose own folder is gone."""
    folder = tmp_path_factory.mktemp("teacher")
    tiny = build_tiny(folder / "tiny", "roberta")
    data = [
        toy.write(folder / "train.conllu", 200),
        "--dev",
        toy.write(folder / "dev.conllu", seed=1),
    ]
    options = ["--config", teacher_config(folder, tiny), "--lang", "en", "-o", folder / "teacher"]
    succeeds("train", *data, *options)
    before = transformers.AutoModel.from_pretrained(tiny).state_dict()
    shutil.rmtree(tiny)
    return folder / "teacher", before


def test_it_learns_and_opens_without_the_hub(trained, tmp_path):
    test = toy.write(tmp_path / "test.conllu", seed=2)
    assert figures(succeeds("evaluate", test, "--model", trained[0]).stdout)["LAS"] > 90
    nlp = spacy.load(trained[0])
    docs = list(nlp.pipe(["", " \n ", "the otter \u200b sees\n\n" + "x" * 5000, "the frog " * 300]))
    assert all(token.dep_ for doc in docs for token in doc)


def test_only_the_upper_layers_are_tuned(trained):
    encoder = spacy.load(trained[0]).get_pipe("fast_dep")._tok2vec.shims[0]._model
    changed = {
        name for name, now in encoder.state_dict().items() if (now != trained[1][name]).any()
    }
    assert changed and all(name.startswith("encoder.layer.1.") for name in changed)
    assert len(encoder.encoder.layer) == 2


@pytest.mark.parametrize("kind", ["roberta", "bert", "mpnet"])
def test_packed_texts_get_the_vectors_that_the_library_gives_each_alone(
    kind, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        "spacy_fastdep.recipes.teacher.precision.has_bfloat16", lambda device: False
    )
    tiny = str(build_tiny(tmp_path, kind))
    vocab = spacy.blank("en").vocab
    docs = [
        Doc(vocab, [row[1] for row in one.rows][:n]) for n, one in enumerate(toy.sentences(9), 1)
    ]
    found = build_transformer_v1(tiny).initialize(docs).predict(docs)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    encoder = transformers.AutoModel.from_pretrained(tiny)
    for doc, vectors in zip(docs, found, strict=True):
        pieces = tokenizer([t.text for t in doc], is_split_into_words=True, return_tensors="pt")
        states, owners = encoder(**pieces)[0][0].detach().numpy(), numpy.array(pieces.word_ids())
        expected = [states[owners == token.i].mean(axis=0) for token in doc]
        numpy.testing.assert_allclose(vectors, expected, atol=1e-4)


def test_every_piece_of_a_long_text_speaks_once(tmp_path):
    from spacy_fastdep.recipes.teacher.pieces import pack

    tokenizer = tokenizers.Tokenizer.from_file(str(build_tiny(tmp_path, "bert") / "tokenizer.json"))
    words = [row[1] for sentence in toy.sentences(40) for row in sentence.rows]
    packed = pack(tokenizer, [words], 32)
    owners = tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False).word_ids
    assert sorted(packed.words[packed.words >= 0]) == owners and packed.positions.max() == 31


def test_bfloat16_gives_nearly_the_same_parse(trained, monkeypatch):
    nlp, found = spacy.load(trained[0]), []
    for answer in (False, True):
        monkeypatch.setattr(
            "spacy_fastdep.recipes.teacher.precision.has_bfloat16", lambda _, a=answer: a
        )
        found.append(toy.scores(nlp)["dep_las"])
    assert found[0] == pytest.approx(found[1], abs=0.03)


def test_int8_copes_with_an_input_that_dwarfs_the_rest():
    from spacy_fastdep.recipes.teacher import int8

    torch.manual_seed(0)
    model, inputs = torch.nn.Sequential(torch.nn.Linear(64, 48)), torch.randn(3, 20, 64)
    inputs[..., 5] *= 100
    model[0].weight.data[:, 5] /= 100
    expected = model(inputs).detach()
    int8.quantize([model], lambda: model(inputs))
    assert 0 < (model(inputs) - expected).std() < 0.02 * expected.std()


def test_int8_sums_do_not_overflow_when_every_input_and_weight_is_at_its_greatest():
    from spacy_fastdep.recipes.teacher import int8

    model, inputs = torch.nn.Sequential(torch.nn.Linear(64, 16, bias=False)), torch.ones(4, 64)
    model[0].weight.data.fill_(1)
    int8.quantize([model], lambda: model(inputs))
    assert model(inputs).numpy() == pytest.approx(64, rel=1e-4)


@pytest.mark.parametrize("precision", [[], ["--int8"]])
def test_it_teaches_a_student(trained, precision, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(one.text() for one in toy.sentences(500, 5)))
    options = ["--text", tmp_path / "text.txt", "--config", toy.small_config(tmp_path), *precision]
    succeeds("distill", "--teacher", trained[0], *options, "-o", tmp_path / "student")
    assert toy.scores(spacy.load(tmp_path / "student"))["dep_uas"] > 0.85


def test_a_missing_transformer_is_named(tmp_path):
    treebank = toy.write(tmp_path / "toy.conllu")
    (tmp_path / "empty").mkdir()
    options = ["--config", teacher_config(tmp_path, tmp_path / "empty"), "--lang", "en"]
    message = error_of("train", treebank, "--dev", treebank, *options, "-o", tmp_path / "out")
    assert "cannot load the transformer" in message
