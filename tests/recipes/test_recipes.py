"""The options of `train`, from Python and from a file."""

import hashlib
from collections import Counter
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from support import inflected, named, toy
from support.commands import error_of, figures, succeeds

from spacy_fastdep import pretrained, train
from spacy_fastdep.errors import UserError
from spacy_fastdep.formats.conllu.entities import add_entities
from spacy_fastdep.recipes.passages import sample
from spacy_fastdep.recipes.recipe import Recipe
from spacy_fastdep.recipes.recipe_file import read_options
from spacy_fastdep.training.tokenizer.phrases import read_phrases

CONFIGS = Path(__file__).parents[2] / "configs"


def whole_treebank(path):
    """With lemmas, features and entities."""
    sentences = inflected.sentences(120)
    for sentence in sentences:
        add_entities(sentence, named.tags([row[1] for row in sentence.words]))
    return inflected.write(path, sentences)


def test_train_reports_each_part_that_it_learned(tmp_path):
    treebank, config = whole_treebank(tmp_path / "a.conllu"), toy.small_config(tmp_path)
    report = train(
        str(treebank), lang="xx", output=tmp_path / "model", config=config, test=treebank
    )
    assert report.parts[:-1] == ["words", "sentences", "tags", "lemmas", "features", "trees"]
    assert report.parts[-1].startswith("entities (") and "PET" in report.parts[-1]
    for name in ("Words", "Sentences", "UPOS", "Lemmas", "UFeats", "LAS", "Entities"):
        assert report.dev[name] > 90 and report.test[name] > 90


@pytest.mark.slow
def test_spacy_train_gives_a_whole_model(tmp_path):
    succeeds("convert", whole_treebank(tmp_path / "a.conllu"), "-o", docs := tmp_path / "a.spacy")
    overrides = {"paths.train": str(docs), "paths.dev": str(docs), "training.max_steps": 200}
    overrides |= {"training.eval_frequency": 100, "training.optimizer.learn_rate.warmup_steps": 5}
    spacy_train(CONFIGS / "fast.cfg", tmp_path / "out", overrides=overrides)
    doc = spacy.load(tmp_path / "out" / "model-best")("the small otter sees the pond .")
    assert doc[3].lemma_ == "see" and doc[3].morph
    assert [span.label_ for span in doc.ents] == ["PET", "PLACE"]


def test_a_copy_of_a_bundled_config_trains_as_the_original_does(tmp_path):
    (copy := tmp_path / "mine.cfg").write_text((CONFIGS / "fast.cfg").read_text())
    treebank = inflected.write(tmp_path / "a.conllu", named.sentences(20))
    succeeds("train", treebank, "--lang", "xx", "--config", copy, "-o", tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert nlp.config["training"]["max_steps"] == 200 and "PET" in nlp.pipe_labels["fast_dep"]


def test_a_recipe_s_paths_hashes_and_overrides(tmp_path, monkeypatch):
    monkeypatch.setenv("FASTDEP_DATA", str(tmp_path / "data"))
    digest = hashlib.sha256(toy.write(tmp_path / "data" / "a.conllu").read_bytes()).hexdigest()
    toy.write(tmp_path / "recipes" / "dev.conllu", 7, seed=1)
    recipe = tmp_path / "recipes" / "toy.toml"
    recipe.write_text(
        f'treebanks = [{{ path = "$FASTDEP_DATA/a.conllu", sha256 = "{digest[:16]}" }}]\n'
        'dev = "dev.conllu"\nlang = "fr"\nmax_steps = 3\n'
    )
    result = succeeds("train", "--recipe", recipe, "--lang", "xx", "-o", tmp_path / "model")
    assert "Step 3:" in result.stderr and "dev.conllu: 7 sentences" in result.stderr
    assert spacy.load(tmp_path / "model").lang == "xx"

    again = "train", "--recipe", recipe, "-o", tmp_path / "other"
    toy.write(tmp_path / "data" / "a.conllu", seed=2)
    assert "a.conllu does not have the hash" in error_of(*again)
    monkeypatch.delenv("FASTDEP_DATA")
    succeeds("train", tmp_path / "data" / "a.conllu", "--recipe", recipe, "-o", tmp_path / "third")
    assert "set FASTDEP_DATA" in error_of(*again)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lang = fr", "line 1"),
        ("max_step = 3", "no option 'max_step': try max_steps"),
        ("max_steps = -1", "max_steps must be a whole number"),
        ("int8 = 1", "true or false"),
        ("dev = 3", "expected a path"),
        ('text = [{ path = "a.txt", weight = 0 }]', "a weight is from 1 to 100"),
        ('text = "a.txt"', "needs a treebank"),
        ('base = "fr"\ntreebanks = "a"\nlookups = true', "takes no --lexicon, --lookups"),
        ('lang = "fr"', "no trees to learn from"),
    ],
)
def test_a_bad_recipe_is_refused(text, cause, tmp_path):
    (recipe := tmp_path / "bad.toml").write_text(text)
    assert cause in error_of("train", "--recipe", recipe, "-o", tmp_path / "model")
    assert list(tmp_path.iterdir()) == [recipe]


def test_a_text_with_a_weight_gives_more_words(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("".join(f"{name} {n}\n" for n in range(100)))
    (recipe := tmp_path / "toy.toml").write_text('text = ["a.txt", { path = "b.txt", weight = 3 }]')
    found = sample(map(Path, read_options(recipe)["text"]), 10_000, set(), max_file_words=20)
    assert Counter(passage[0] for passage in found) == {"a": 10, "b": 30}


@pytest.mark.parametrize("name", pretrained.LANGUAGES)
def test_each_bundled_model_has_a_recipe_that_matches_the_data(name, real_data, tmp_path):
    options = read_options(CONFIGS / "recipes" / f"{name}.toml")
    recipe = Recipe.of(options | {"output": tmp_path / name})
    recipe.check()
    assert recipe.lang == pretrained.LANGUAGES[name]
    assert recipe.text and not any("ntrex" in path.name for path in recipe.text)
    phrases = read_phrases(recipe.phrases, [])
    if recipe.lang == "zh":  # its words come from the treebank alone
        assert phrases.templates and not phrases.patterns
    else:
        assert bool(phrases.patterns) == bool(recipe.phrases)


def test_labelled_text_is_kept_clear_of_the_test_data(tmp_path):
    gold, silver = toy.write(tmp_path / "a.conllu", 20), toy.sentences(100, seed=1)
    for row in silver[0].rows[:2]:
        row[1] = "zebra"
    options = {"silver": inflected.write(tmp_path / "b.conllu", silver), "max_steps": 1}
    for name, test in {
        "seen": [],
        "unseen": inflected.write(tmp_path / "c.conllu", silver[:1]),
    }.items():
        train(gold, lang="xx", output=tmp_path / name, test=test, **options)
        words = spacy.load(tmp_path / name).get_pipe("fast_dep").label_data["words"]
        assert ("zebra" in words) == (name == "seen")


def test_a_word_with_no_xpos_among_words_that_have_one_gets_none(tmp_path):
    sentences = toy.sentences(80)
    for row in (row for sentence in sentences for row in sentence.rows):
        row[4] = "_" if row[3] == "NOUN" and row[1] != "ferry" else row[4]
    treebank = inflected.write(tmp_path / "a.conllu", sentences)
    options = "--lang", "xx", "--config", toy.small_config(tmp_path), "-o", tmp_path / "model"
    assert figures(succeeds("train", treebank, *options).stdout)["XPOS"] == 100


def test_an_unknown_keyword_is_named(tmp_path):
    with pytest.raises(UserError, match="no option 'txt': try text"):
        train("a.conllu", output=tmp_path, txt="a.txt")
