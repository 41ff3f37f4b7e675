import numpy
import pytest
import spacy
from support import toy
from support.networks import assert_same_parses

from spacy_fastdep import Parser, pretrained
from spacy_fastdep.errors import UserError
from spacy_fastdep.runtime.annotator import CoreAnnotator
from spacy_fastdep.runtime.core import ParserCore
from spacy_fastdep.runtime.engine import reference
from spacy_fastdep.storage import model_files
from spacy_fastdep.storage.parts import PRUNING, ModelPart
from spacy_fastdep.training import pruning

SPEECH = "great food great service i will be back"


@pytest.fixture
def pruned(toy_nlp, monkeypatch):
    monkeypatch.setattr(pruning, "WORD_ROWS", (8, 5))
    monkeypatch.setattr(pruning, "AFFIX_ROWS", (10, 6))
    nlp = spacy.util.load_model_from_config(toy_nlp.config).from_bytes(toy_nlp.to_bytes())
    parser = nlp.get_pipe("fast_dep")
    words = parser.doc_parser.read([nlp.make_doc(one.text()) for one in toy.sentences(400)]).words
    part = pruning.prune(parser.core.saved, parser.core.engine.parse(words)).to_part()
    parser.trainable = parser.trainable.with_part(PRUNING, part)
    return nlp


def test_a_pruned_model_has_small_tables_and_survives_saving(pruned, tmp_path):
    parser = pruned.get_pipe("fast_dep")
    tables = parser.core.cpu.tables
    assert tables.segmenter.shapes["words"][0] <= 13 < len(parser.trainable.inventory.words)
    assert tables.segmenter.shapes["affixes"][0] <= 16 and not tables.label_sets.allowed.all()
    texts = [one.text() for one in toy.sentences(20, seed=5)]
    words = parser.doc_parser.read(list(map(pruned.make_doc, texts))).words
    assert_same_parses(parser.core.engine.parse(words), reference.parse(tables, words))
    pruned.to_disk(tmp_path)
    expected = [doc.to_json() for doc in pruned.pipe(texts)]
    assert [doc.to_json() for doc in spacy.load(tmp_path).pipe(texts)] == expected


def test_training_goes_on_from_every_words_own_row(pruned, toy_nlp):
    parser = pruned.get_pipe("fast_dep")
    pruned.update(toy.examples(pruned, toy.sentences(2)), sgd=False)
    assert PRUNING not in parser.trainable.parts
    assert toy.scores(pruned)["dep_las"] == toy.scores(toy_nlp)["dep_las"]


def test_only_a_pair_of_tags_that_has_shown_its_labels_loses_any(toy_nlp):
    inventory = toy_nlp.get_pipe("fast_dep").trainable.inventory
    # One head of tag 0 comes first. Tag 1 has 5,000 dependents of it, and tag 2 has ten.
    tags = numpy.array([0] + [1] * 5000 + [2] * 10)
    labels = numpy.array([0] + [1] * 4948 + [2] * 50 + [3] * 2 + [1] * 10)
    parsed = {"tags": tags, "labels": labels, "heads": numpy.zeros(len(tags), int)}
    groups, allowed = pruning._label_sets(inventory, parsed)
    assert numpy.flatnonzero(allowed[1, groups[0], 1]).tolist() == [0, 1]
    assert allowed[2, groups[0], 1].all() and allowed[1, groups[0], 0].all()


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("words", lambda rows: rows[:-1]),
        ("words", lambda rows: rows[::-1]),
        ("words", lambda rows: numpy.where(rows == rows.max(), 200, rows).astype("uint8")),
        ("affixes", lambda rows: rows.astype("int8")),
        ("words.parser.E", lambda vectors: vectors[:, 1:]),
        ("labels", lambda bits: bits[1:]),
        ("labels", lambda bits: bits * 0),
    ],
)
def test_damage_is_refused(pruned, name, damage):
    saved = pruned.get_pipe("fast_dep").core.saved
    meta, arrays = saved.parts[PRUNING]
    if name not in arrays:
        name = "words.encoder.E"
    part = ModelPart(meta, {**arrays, name: damage(arrays[name])})
    with pytest.raises(UserError, match="from pruning"):
        ParserCore(saved._replace(parts={PRUNING: part}))


def test_unpunctuated_speech_is_split_as_if_nothing_were_left_out():
    saved = model_files.read_folder(pretrained.folder("en_ewt_fast"))
    meta, arrays = saved.parts[PRUNING]
    parts = saved.parts | {PRUNING: ModelPart(meta | {"skips_starts": False}, arrays)}
    core = ParserCore(saved._replace(parts=parts))
    texts = [SPEECH, SPEECH + ".", " ".join(["Well"] + [SPEECH] * 9) + "."]
    expected = Parser(CoreAnnotator(core, core.tokenizer, 1)).parse(texts).to_conllu()
    assert Parser.load().parse(texts).to_conllu() == expected and expected.count("# text") > 3


def test_the_segmenter_is_asked_only_where_a_written_sentence_may_end():
    nlp = spacy.blank("en")
    doc_parser = nlp.add_pipe("fast_dep").doc_parser
    doc = nlp.make_doc("We met the old captain, and Ines left. then it rained\nhard.")
    read = doc_parser.read([doc])
    starts = doc_parser.core.stages.with_fewer_open_starts(read.words, read.types).starts
    asked = [doc[int(position)].text for position in read.positions[starts == 0]]
    assert asked == ["Ines", "then", "it", "rained", "hard", "."]
