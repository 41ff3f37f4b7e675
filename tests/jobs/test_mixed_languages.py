"""Choosing a model for each document."""

import json
import pickle
import random

import pyarrow.parquet
import pytest
from support import bulk
from support.commands import error_of, python, succeeds
from support.edge_cases import parser

from benchmarks.common import read_gold
from spacy_fastdep import Parser, load, pretrained
from spacy_fastdep.annotations import Texts
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.jobs.releases import choices_changed
from spacy_fastdep.languages import choice
from spacy_fastdep.languages.codes import code_of

TEXTS = {
    "fr": "Le président parle du projet aux habitants de la ville.",
    "en": "The mayor said that she would open the bridge in May.",
    "ja": "学生が図書館で本を読んだ。",
    "pt": "Os meninos moram na cidade e não gostam da praia.",
}
POLISH = "Prezydent miasta powiedział wczoraj, że nowy most zostanie otwarty w przyszłym roku."
FEED = [*TEXTS.values(), "", *reversed(TEXTS.values())]
LANGS = [*TEXTS, "fr", *reversed(TEXTS)]
PARSE = "words", "offsets", "heads", "deprels", "lemmas", "feats", "tokens", "sentence_starts"


def parsed(source, *options):
    result = succeeds("parse", source, "--output-format", "jsonl", *options)
    return bulk.read_jsonl(result.stdout), result.stderr


def languages(texts, **given):
    return parser("auto").parse(texts, **given).to_arrow()["lang"].to_pylist()


def test_each_document_is_parsed_as_its_model_alone_would(tmp_path):
    rows, said = parsed(bulk.write_jsonl(tmp_path / "feed.jsonl", FEED))
    assert [(row["text"], row["lang"]) for row in rows] == list(zip(FEED, LANGS, strict=True))
    assert "Documents in each language: fr 3, en 2, ja 2, pt 2." in said
    in_python = parser("auto").parse(FEED).to_arrow().to_pylist()
    for row, other in zip(rows, in_python, strict=True):
        (alone,) = parser(row["lang"]).parse([row["text"]]).to_arrow().to_pylist()
        assert [(row[name], other[name]) for name in PARSE] == [(alone[n],) * 2 for n in PARSE]
    assert [row["id"] for row in in_python] == list("123456789")


def test_every_output_has_the_language(tmp_path):
    source = bulk.write_jsonl(tmp_path / "feed.jsonl", TEXTS.values())
    output = succeeds("parse", source).stdout
    assert [line[9:] for line in output.splitlines() if line[:6] == "# lang"] == [*TEXTS]
    succeeds("parse", source, "--layout", "noun_chunks", "-o", tmp_path / "out.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert {("fr", "Le président"), ("en", "The mayor"), ("ja", "学生"), ("pt", "cidade")} <= set(
        zip(table["lang"], table["text"], strict=True)
    )


def test_a_named_model_is_used_as_it_is(tmp_path):
    source = bulk.write_jsonl(tmp_path / "feed.jsonl", [TEXTS["fr"], POLISH])
    assert [row["lang"] for row in parsed(source, "--lang", "en")[0]] == ["en", "en"]
    assert "leave out --model" in error_of("parse", source, "--lang", "en", "--lang-field", "a")
    with pytest.raises(ValueError, match="auto"):
        parser("en").parse(["Oui"], langs=["fr"])
    with pytest.raises(ValueError, match="name one"):
        load("auto")


def test_a_short_text_takes_its_inputs_language_whatever_the_shards(tmp_path):
    source = bulk.write_jsonl(tmp_path / "in.jsonl", ["Oui."] * 100 + [TEXTS["fr"], "Bravo !"] * 50)
    for size in (1, 1024):
        assert {row["lang"] for row in parsed(source, "--shard-size", size)[0]} == {"fr"}
    assert languages(["Oui."]) == languages(["Otters swim. Birds sing."]) == ["en"]
    assert languages(["Très bien.", "Merci à vous.", "À bientôt !"]) == ["fr"] * 3
    assert languages(["Le chat dort sur la table.", "The dog barked at me."]) == ["fr", "en"]


def test_a_language_with_no_model_is_a_fault(tmp_path):
    source = bulk.write_jsonl(tmp_path / "in.jsonl", [TEXTS["en"]] * 99 + [POLISH, TEXTS["en"]])
    assert "in.jsonl, line 100: the language is Polish (pl)" in error_of("parse", source)
    succeeds("parse", source, "--skip-bad", "-o", out := tmp_path / "out.jsonl")
    (fault,) = bulk.read_jsonl((tmp_path / "out.jsonl.skipped").read_text())
    assert json.loads(fault["record"])["text"] == POLISH
    assert len(bulk.read_jsonl(out.read_text())) == 100
    assert "line 3: the language is Polish" in error_of(
        "parse", "-", "--input-format", "lines", stdin=f"{TEXTS['en']}\n\n{POLISH}\n"
    )
    with pytest.raises(ValueError, match=r"text 2: the language is Polish \(pl\)"):
        languages([TEXTS["en"], POLISH])


def test_a_quotation_late_in_an_input_of_one_language_is_only_reported():
    with pytest.warns(UserWarning, match="1 text seems to quote Polish"):
        assert set(languages([TEXTS["en"]] * 400 + [POLISH * 4])) == {"en"}
    assert languages([TEXTS["en"]] * 400 + [TEXTS["fr"]])[-1] == "fr"
    with pytest.raises(ValueError, match="text 401"):
        languages([TEXTS["en"]] * 400 + [POLISH * 20])


def test_a_text_that_goes_on_to_foreign_titles_keeps_its_language():
    titles = '"Traité général des lignes électriques", "Études sur les corps solides", ' * 4
    text = (
        f"She wrote many papers on scientific subjects in her long life, among which are {titles}"
    )
    assert languages([TEXTS["en"]] * 400 + [text, titles])[-2:] == ["en", "fr"]


@pytest.mark.parametrize("name", ["pt", "pt-BR", "por", " PT_br", "Portuguese"])
def test_the_spellings_of_a_language(name):
    assert code_of(name) == "pt"


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_field_is_trusted_and_a_blank_one_is_detected(suffix, tmp_path):
    given, path = ["por", "", None, "und"], tmp_path / f"in.{suffix}"
    records = [{"text": TEXTS["fr"], "Language": lang} for lang in given]
    if suffix == "csv":
        path.write_text("text;Language\n" + "".join(f"{TEXTS['fr']};{x or ''}\n" for x in given))
    elif suffix == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    else:
        bulk.write_jsonl(path, records)
    expected = ["pt", "fr", "fr", "fr"]
    assert [row["lang"] for row in parsed(path, "--lang-field", "language")[0]] == expected
    assert languages([TEXTS["fr"]] * 4, langs=given) == expected
    assert "choose --lang-field from" in error_of("parse", path, "--lang-field", "tongue")


def test_given_words_and_treebanks_choose_their_model_too():
    sentences = [TEXTS[lang].split() for lang in ("fr", "en", "pt")]
    table = parser("auto").parse_words(sentences).to_arrow().to_pydict()
    assert (table["lang"], table["words"]) == (["fr", "en", "pt"], sentences)
    treebank = parser("fr").parse([TEXTS["fr"]]).to_conllu()
    assert succeeds("parse", "-", stdin=treebank).stdout == treebank
    polish = parser("en").parse([POLISH]).to_conllu()
    assert "the language is Polish" in error_of("parse", "-", stdin=polish)


def test_show_chooses_a_model():
    assert "parle  root  VERB  3  parler" in succeeds("show", TEXTS["fr"]).stdout


def test_a_job_from_before_the_new_default_is_an_upgrade_and_not_another_job():
    new = {"bundled_model": "auto", "output_version": 7}
    assert choices_changed({"bundled_model": "en_ewt_fast", "output_version": 6}, new) == []
    assert choices_changed({"bundled_model": "en_ewt_fast", "output_version": 7}, new) == ["model"]


def test_it_can_be_pickled():
    copy = pickle.loads(pickle.dumps(Parser.load("auto", probabilities=True)))
    assert {"lang", "arc_prob"} < set(copy.parse(FEED).to_arrow("words").column_names)


@pytest.mark.slow
def test_english_loads_one_model_and_no_slow_detector():
    script = f"""
import sys
from spacy_fastdep import Parser
parser = Parser.load("auto")
parser.parse({[TEXTS["en"], "Thanks!"] * 30})
print(*parser._annotator._opened, "py3langid" in sys.modules, "spacy" in sys.modules)
"""
    assert python("-c", script).stdout == "en False False\n"


@pytest.mark.slow
def test_processes_change_nothing(tmp_path):
    source = bulk.write_jsonl(tmp_path / "in.jsonl", [*FEED, "Oui."] * 30)
    options = "-m", "spacy_fastdep", "parse", source, "--output-format", "jsonl"
    output = python(*options, "--processes", 2, "--shard-size", 1).stdout
    assert bulk.read_jsonl(output) == parsed(source)[0]


@pytest.mark.slow
def test_a_feed_of_two_sentence_texts_in_ten_languages(real_data):
    names = "English-EWT French-Sequoia Portuguese-Bosque Japanese-GSD German-GSD Spanish-GSD"
    feed = []
    for name in [*names.split(), "Chinese-GSDSimp", "Russian-GSD", "Dutch-Alpino", "Turkish-BOUN"]:
        (path,) = real_data.glob(f"ud*/UD_{name}/*-test.conllu*")
        texts = [sentence.text() for sentence in read_gold(path)]
        feed += [(path.name[:2], "".join(texts[n : n + 2])) for n in range(0, 400, 2)]
    random.Random(0).shuffle(feed)
    texts = Texts.of(text for _, text in feed)
    chosen = choice.choose(texts, choice.survey(texts)).codes
    n_right = sum(code == lang for code, (lang, _) in zip(chosen, feed, strict=True))
    print(n_right / len(feed))
    assert n_right >= 0.99 * len(feed)


# Despite its folder, four in five of this file's sentences are Slovak.
MOSTLY_SLOVAK = "text-sl/tatoeba.txt.xz"


@pytest.mark.slow
def test_slovak_is_not_parsed_as_slovenian(real_data):
    with pytest.raises(ValueError, match="the language is Slovak"):
        Parser.load("auto").parse([*read_lines(real_data / MOSTLY_SLOVAK)])


@pytest.mark.slow
@pytest.mark.parametrize("lang", pretrained.DEFAULTS)
def test_no_stray_stops_a_job_in_one_language(lang, real_data, ewt):
    folders = ["text", "text-more"] if lang == "en" else [f"text-{lang}"]
    paths = {path for name in folders for path in (real_data / name).glob("*.xz")}
    inputs = [[*read_lines(path)] for path in sorted(paths - {real_data / MOSTLY_SLOVAK})]
    if lang == "en":
        inputs.append([sentence.text() for sentence in read_gold(ewt("train"))])
    for texts in map(Texts.of, inputs):
        found = choice.survey(texts)
        assert found.main == lang
        assert set(choice.choose(texts, found).codes) <= set(pretrained.DEFAULTS)
    assert len(inputs) > 2
