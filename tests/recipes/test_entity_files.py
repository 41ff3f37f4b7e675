"""Entities from files that hold nothing else."""

import pytest
import spacy
from spacy.tokens import DocBin
from support import inflected, named, tokenizers, toy
from support.commands import error_of, figures, succeeds

from spacy_fastdep.errors import FileError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.entities import add_entities, entity_tags
from spacy_fastdep.formats.iob2 import parse_iob2
from spacy_fastdep.recipes.recipe import Recipe
from spacy_fastdep.recipes.sources import read_sources
from spacy_fastdep.recipes.words import retokenized

TEXT = "the small otter sees the pond ."
ROWS = [("#", "O"), ("New", "B-LOC"), ("York", "I-LOC"), (",", "O"), ('"', "O"), ("Ann", "B-PER")]


def read(text):
    found = parse_iob2(text.split("\n"), "a.iob2", Faults())
    return [
        list(zip((row[1] for row in one.words), entity_tags(one), strict=True)) for one in found
    ]


def iob2(path, sentences, rename={}):  # noqa: B006
    def lines(sentence):
        for row, tag in zip(sentence.words, entity_tags(sentence), strict=True):
            name = rename.get(tag[2:], tag[2:])
            yield f"{row[1]}\t{tag[:2] + name if name else 'O'}\n"

    path.write_text("\n".join("".join(lines(sentence)) for sentence in sentences))
    return path


def test_a_treebanks_own_can_be_ignored(tmp_path):
    sentences = toy.sentences(30)
    for sentence in sentences:
        for number, row in enumerate(sentence.rows):
            row[-1] = "NER=O|Gloss=a" if number else "NER=B-per|Gloss=a"
    path = tmp_path / "marked.conllu"
    path.write_text("".join(sentence.to_conllu() for sentence in sentences))
    for ignores in False, True:
        recipe = Recipe(tmp_path / "out", [path], test=[path], ignore_entities=ignores)
        found = read_sources(recipe, Faults())
        read = [*found.gold, *found.dev, *found.test]
        assert {entity_tags(sentence) is None for sentence in read} == {ignores}
        assert all(row[-1].endswith("Gloss=a") for sentence in read for row in sentence.rows)


def entities(model):
    return [(span.text, span.label_) for span in spacy.load(model)(TEXT).ents]


@pytest.mark.parametrize(
    ("head", "row", "gap"),
    [
        ("", "{word}\t{tag}", ""),
        ("", "{word}   {tag} ", " \n"),
        ("-DOCSTART- -X- -X- O\n\n", "{word} NN I-NP {tag}", ""),
        ("# sent_id = 1\n", "{n}\t{word}\t{tag}\t-\tann", ""),
        ("Our names,\nWord,Tag\n", "{quoted},{tag}", ","),
        ("", "{tag}\t{word}\ta remark", ""),
        ("token;label\n", "{quoted};{tag}", ";\n;"),
    ],
)
def test_each_layout_gives_the_same_sentences(head, row, gap):
    lines = [
        row.format(n=n, word=word, tag=tag, quoted='"' + word.replace('"', '""') + '"')
        for n, (word, tag) in enumerate(ROWS, 1)
    ]
    expected = [(word, "" if tag == "O" else tag) for word, tag in ROWS]
    assert read(head + "\n".join([*lines, gap, *lines])) == [expected] * 2


def test_other_schemes_become_iob2():
    (found,) = read("a I-X\nb I-X\nc I-Y\nd S-Y\ne b-X\nf E-X\ng o")
    assert [tag for _, tag in found] == ["B-X", "I-X", "B-Y", "B-Y", "B-X", "I-X", ""]


def test_a_line_without_a_tag_is_named():
    with pytest.raises(FileError, match="a.iob2, line 4: expected a word and a tag"):
        read("a\tO\n\nb\tO\nc\tPERSON")


def test_they_are_cut_as_the_model_will_cut_them():
    lines = ["L'homme O", "rentre O", "du O", "pain B-LOC", "du I-LOC", "chat I-LOC", ". O"]
    (sentence,) = retokenized(list(parse_iob2(lines, "", Faults())), tokenizers.tokenizer("french"))
    assert " ".join(row[1] for row in sentence.words) == "L' homme rentre de le pain de le chat ."
    assert entity_tags(sentence) == [*[""] * 5, "B-LOC", *["I-LOC"] * 3, ""]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["iob2", "conllu", "spacy"])
def test_a_model_gains_them_with_no_treebank_and_keeps_its_trees(kind, tmp_path):
    inflected.pipeline().to_disk(base := tmp_path / "base")
    sentences, path = named.sentences(150, seed=3), tmp_path / f"names.{kind}"
    bare = [sentence.unannotated() for sentence in sentences]
    for one, sentence in zip(bare, sentences, strict=True):
        add_entities(one, entity_tags(sentence))
    if kind == "spacy":
        DocBin(docs=(one.reference for one in toy.examples(spacy.blank("en"), bare))).to_disk(path)
    else:
        (iob2 if kind == "iob2" else inflected.write)(path, bare)
    result = succeeds("train", "--from", base, "--entities", path, "-o", tmp_path / "tuned")
    assert figures(result.stdout) == {"Entities": 100}
    assert entities(tmp_path / "tuned") == [("the small otter", "PET"), ("pond", "PLACE")]
    nlp = spacy.load(tmp_path / "tuned")
    assert toy.scores(nlp)["dep_las"] == 1 and nlp(TEXT)[3].lemma_ == "see"


@pytest.mark.slow
def test_a_file_of_one_type_does_not_teach_that_there_are_no_others(tmp_path):
    pets = iob2(tmp_path / "pets.txt", named.sentences(60, seed=1), {"PLACE": ""})
    places = iob2(tmp_path / "places.txt", named.sentences(400, seed=2), {"PET": ""})
    given = toy.write(tmp_path / "trees.conllu", 20), "--lang", "xx", "--max-steps", 150
    succeeds("train", *given, "--entities", pets, "--entities", places, "-o", tmp_path / "both")
    assert entities(tmp_path / "both") == [("the small otter", "PET"), ("pond", "PLACE")]

    water = iob2(
        tmp_path / "water.txt", named.sentences(200, seed=3), {"PET": "", "PLACE": "WATER"}
    )
    succeeds("train", "--from", tmp_path / "both", "--entities", water, "-o", tmp_path / "tuned")
    assert entities(tmp_path / "tuned") == [("the small otter", "PET"), ("pond", "WATER")]


def test_fine_tuning_learns_those_of_a_treebank(tmp_path):
    inflected.pipeline().to_disk(base := tmp_path / "base")
    treebank = inflected.write(tmp_path / "a.conllu", named.sentences(150))
    result = succeeds("train", treebank, "--from", base, "-o", tmp_path / "tuned")
    assert "warning" not in result.stderr and len(entities(tmp_path / "tuned")) == 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.txt", "a O\n\nb O\n", "and an entity"), ("a.spacy", "a O", "as a spaCy DocBin")],
)
def test_a_file_with_none_is_refused(name, text, cause, tmp_path):
    (path := tmp_path / name).write_text(text)
    assert cause in error_of("train", "--from", "en", "--entities", path, "-o", tmp_path / "out")


@pytest.mark.slow
def test_fine_tuning_a_model_with_multiword_tokens_gives_no_warning(tmp_path):
    treebank = inflected.write(tmp_path / "a.conllu", named.sentences(40))
    result = succeeds("train", treebank, "--from", "fr", "--max-steps", 1, "-o", tmp_path / "tuned")
    assert "warning" not in result.stderr and "PET" in result.stdout


def test_a_stray_blank_line_among_numbered_words_ends_no_sentence():
    assert read("1 Ann B-PER -\n\n2 ran O -\n\n1 Go O -") == [
        [("Ann", "B-PER"), ("ran", "")],
        [("Go", "")],
    ]


def test_a_conllu_file_teaches_its_entities_and_not_its_trees(tmp_path):
    sentences = named.sentences(40)
    for row in (row for sentence in sentences for row in sentence.rows):
        row[4], row[7], row[9] = "ODD", row[7].upper(), row[9].replace("B-", "I-")
    given = "--entities", inflected.write(tmp_path / "iob1.conllu", sentences), "--max-steps", 2
    succeeds(
        "train", toy.write(tmp_path / "a.conllu"), "--lang", "xx", *given, "-o", tmp_path / "m"
    )
    learned = spacy.load(tmp_path / "m").get_pipe("fast_dep").label_data
    assert sorted(learned["entity_types"]) == ["PET", "PLACE"]
    assert "ODD" not in str(learned["tags"]) and "NSUBJ" not in str(learned["labels"])


def test_an_iob2_file_can_teach_words(tmp_path):
    (path := tmp_path / "words.iob2").write_text(
        "# text = Ann's dog.\nAnn B-PER\n's O\ndog O\n. O\n"
    )
    recipe = Recipe.of({"output": tmp_path / "out", "tokenized": path})
    ((sentence,),) = read_sources(recipe, Faults()).tokenized
    assert (sentence.text(), len(sentence.words)) == ("Ann's dog. ", 4)
