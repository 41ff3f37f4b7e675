"""The README's and the docs' examples run, their links hold, and they list the public names."""

import glob
import gzip
import json
import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy
import srsly
from support import toy
from support.commands import succeeds

from spacy_fastdep.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CARDS = sorted(ROOT.glob("spacy_fastdep/pretrained/**/README.md"))
COMMANDS = app.commands
# These need a device, a cluster or a download. Their own tests run them.
ONLY_CHECKED = re.compile("--gpu-id|--scheduler|--config teacher|^train .*--text")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    start = "python -m spacy_fastdep "
    return [line.removeprefix(start) for line in lines if line.startswith(start)]


EXAMPLES = [code for page in PAGES for code in blocks(page, "python")]
INTEGRATION = re.compile("^from (datasets|pyspark)", re.M)


@pytest.mark.slow
@pytest.mark.parametrize("code", [one for one in EXAMPLES if not INTEGRATION.search(one)], ids=len)
def test_python_examples_run(code):
    if "en_core_web_sm" in code:
        model = os.environ.get("FASTDEP_WEB_SM") or pytest.importorskip("en_core_web_sm").__name__
        code = code.replace('"en_core_web_sm"', repr(model))
    exec(code, names := {})
    if "\nassert " not in code:
        assert names["nlp"]("She has two dogs.")[1].dep_ == "ROOT"


@pytest.mark.slow
@pytest.mark.parametrize("library", ["datasets", "pyspark"])
def test_an_integration_example_runs(library, tmp_path, monkeypatch):
    if not os.environ.get("FASTDEP_REQUIRE_INTEGRATIONS") and not find_spec(library):
        pytest.skip(f"{library} is not installed")
    (code,) = (one for one in EXAMPLES if f"from {library}" in one)
    assert "\nassert " in code
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [sentence.text() for sentence in toy.sentences(200)]
    records = "".join(
        json.dumps({"id": n, "text": text, "body": text}) + "\n" for n, text in enumerate(texts)
    )
    files = dict.fromkeys(["book.txt", "dump/a.txt", "text/a.txt"], "\n\n".join(texts).encode())
    files["crawl/a.jsonl.gz"] = gzip.compress(records.encode())
    files["survey.csv"] = b"author,answer\nAl,Otters swim.\n"
    files["extracted/AA/wiki_00"] = records.encode()
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    Path("names.iob2").write_text("Ann B-PER\nswims O\n\n" * 2 + "Bo B-PER\ndives O\n")
    Path("trees").mkdir()
    Path("trees/a.mrg").write_text("( (S (NP-SBJ (NNS Otters)) (VP (VBP swim))) )")
    toy.write(Path("train.conllu"))
    toy.write(Path("dev.conllu"), 5, seed=1)


@pytest.mark.slow
@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_commands_run_in_the_order_given(page, users_files):
    for line in commands(page):
        name, *words = shlex.split(line, comments=True)
        if "'" not in line:
            words = [path for word in words for path in glob.glob(word) or [word]]
        if ONLY_CHECKED.search(line):
            # This raises for an option or a value that the command does not take.
            COMMANDS[name].make_context(name, list(words))
            continue
        if "teacher" in words:
            words[words.index("teacher")] = "en_ewt_fast"
        if "--processes" in words:
            words[words.index("--processes") + 1] = "1"
        succeeds(name, *words, *(["--max-steps", 2] if name in ("train", "distill") else []))
        assert "-o" not in words or Path(words[words.index("-o") + 1]).exists()


@pytest.mark.parametrize("page", PAGES + CARDS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_indexes_every_page():
    readme, *others = PAGES
    indexed = re.findall(r"^\| \[[^]]+\]\(docs/([\w-]+\.md)\) \|", readme.read_text("utf-8"), re.M)
    assert {page.name for page in others} <= set(indexed)


def test_every_public_name_is_in_the_docs():
    names = [point.name for point in distribution("spacy-fastdep").entry_points]
    names += [*COMMANDS, *srsly.read_yaml(ROOT / "project.yml")["vars"]]
    names += [*spacy.blank("en").get_factory_meta("fast_dep").default_config]
    options = (option for command in COMMANDS.values() for option in command.params)
    flags = [option.opts for option in options if option.opts[0].startswith("--")]
    # Only as code, since names such as "train" and "beam" are also ordinary words.
    code = re.findall(r"```.*?```|`[^`]+`", "".join(one.read_text("utf-8") for one in PAGES), re.S)
    words = set(re.findall(r"[\w.-]*\w", " ".join(code)))
    words |= {word.removeprefix("--vars.") for word in words}
    assert [name for name in names if name not in words] == []
    assert [spellings for spellings in flags if words.isdisjoint(spellings)] == []
