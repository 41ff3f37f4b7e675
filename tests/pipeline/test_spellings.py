"""The bundled models read other spellings of a text as they read the clean one, by every way in."""

import json
import textwrap
import unicodedata
from functools import cache
from pathlib import Path

import pytest
from support.commands import succeeds

import spacy_fastdep
from spacy_fastdep import Parser
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.runtime.text.normalizer import normalized
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

KINDS = ("decomposed", "ja-width", "ligature", "invisible")
FILE = Path(__file__).parents[1] / "data" / "edge-cases" / "languages.jsonl"
CASES = [json.loads(line) for line in FILE.read_text("utf-8").splitlines()]
CASES = [case for case in CASES if case["kind"] in KINDS]
JAPANESE = (
    "市の図書館は来年から改修に入るが、ニュースを聞いた利用者からは惜しむ声も上がっている。" * 2
)
CASES += [
    {"model": "ja_gsd_fast", "text": textwrap.fill(JAPANESE, 19), "same_as": JAPANESE},
    {
        "model": "en_ewt_fast",
        "text": "She left \u200e for Oslo.\u200b",
        "same_as": "She left for Oslo.",
    },
    {
        "model": "en_web_fast",
        "text": "\u200eMicro\u00adsoft ﬁred him.",
        "same_as": "Microsoft fired him.",
    },
]
PARSE = ("lemmas", "upos", "xpos", "feats", "heads", "deprels", "sentence_starts", "entities")
parser, pipeline = cache(Parser.load), cache(spacy_fastdep.load)


def parses(model, texts):
    rows = parser(model).parse(texts).to_arrow().to_pylist()
    return [{name: row.get(name) for name in PARSE} for row in rows]


def of_doc(doc):
    words = [token for token in doc if normalized(token.text).strip()]
    return [(t.lemma_, t.pos_, t.dep_, words.index(t.head), t.ent_type_) for t in words]


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["text"][:20]))
def test_a_case(case):
    model, text = case["model"], case["text"]
    clean = case.get("same_as") or normalized(text)
    assert parses(model, [text]) == parses(model, [clean])
    row = parser(model).parse([text]).to_arrow().to_pylist()[0]
    for token, first in zip(row["tokens"], row["token_starts"], strict=True):
        assert text.startswith(token, row["offsets"][first])
    assert " ".join(case.get("words", ())) in " ".join(row["words"])
    nlp = pipeline(model)
    for doc in nlp(text), *nlp.pipe([text]):
        assert doc.text == text and of_doc(doc) == of_doc(nlp(clean))


@pytest.mark.parametrize("mark", ["\u200b", "\u200e" * 30, "\u200e "])
@pytest.mark.parametrize("second", ["thanks for coming", "Thanks for coming", "- Thanks"])
def test_a_doc_s_lines_are_measured_without_invisible_characters(mark, second):
    nlp, clean = pipeline("en"), f"Hello Bob\n{second}"
    for text in f"Hello Bob\n{mark}{second}", f"Hello{mark} Bob\n{second}":
        assert of_doc(nlp(text)) == of_doc(next(nlp.pipe([text]))) == of_doc(nlp(clean))


def test_spacy_s_tokenizer_makes_no_word_of_an_invisible_character():
    found = Parser.load("en", tokenizer="spacy").parse(["The dog \u200b\u200e \u200bbarked.", ""])
    assert found.to_arrow()["words"].to_pylist() == [["The", "dog", "\u200bbarked", "."], []]


def test_conllu_keeps_an_invisible_character_that_stands_alone_out_of_the_text():
    found = parser("en").parse(["She left \u200e for Oslo."]).to_conllu()
    assert "# text = She left for Oslo.\n" in found and "SpacesAfter=\\s\\u200E\\s\n" in found


def test_the_wrapped_lines_of_a_japanese_file_are_joined_by_nothing(tmp_path):
    outputs = []
    for text in JAPANESE, textwrap.fill(JAPANESE, 19):
        (tmp_path / "a.txt").write_text(f"{text}\n\n{text}\n", "utf-8")
        outputs.append(succeeds("parse", tmp_path / "a.txt", "--lang", "ja").stdout)
    assert outputs[0] == outputs[1] and "\tニュース\t" in outputs[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "treebank"),
    [
        ("en", "English-EWT"),
        ("fr", "French-Sequoia"),
        ("pt", "Portuguese-Bosque"),
        ("ja", "Japanese-GSD"),
    ],
)
def test_a_decomposed_or_wrapped_dev_set_parses_as_the_clean_one(model, treebank, real_data):
    (file,) = (real_data / "ud" / f"UD_{treebank}").glob("*-dev.conllu*")
    texts = raw_paragraphs(list(read_conllu(file, Faults())))
    decomposed = [unicodedata.normalize("NFD", text) for text in texts]
    if model == "ja":
        wrapped = [
            "\n".join(text[at : at + 40] for at in range(0, len(text), 40)) for text in texts
        ]
    else:
        wrapped = [
            textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False)
            for text in texts
        ]
    clean = parses(model, texts)
    for copy in decomposed, wrapped:
        assert copy != texts and parses(model, copy) == clean
