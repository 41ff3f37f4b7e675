"""A file that Windows, a spreadsheet or a person has saved again gives the clean file's result."""

import csv
import gzip
import io
import re

import pytest
from support import bulk, toy
from support.commands import succeeds

from spacy_fastdep.recipes import passages
from spacy_fastdep.recipes.configs import read_config

QUOTING = """\
1\t"\t"\tPUNCT\t``\t_\t2\tpunct\t_\tSpaceAfter=No
2\tZoë\tZoë\tPROPN\tNNP\tPronType=Int,Rel\t0\troot\t_\tSpaceAfter=No
3\t,\t,\tPUNCT\t,\t_\t2\tpunct\t_\t_

"""
TREES = f'# text = "Zoë,\n{QUOTING}' + "".join(one.to_conllu() for one in toy.sentences(30))
FORMS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "untidy": lambda text: (
        f"\n{text}".replace("\n\n", "\n \n\n").replace("\n", " \n")[:-2].encode()
    ),
    "compressed": lambda text: gzip.compress(text.encode()),
}


def by_a_spreadsheet(text):
    out = io.StringIO()
    rows = ([*line.split("\t"), *[""] * 9][:10] for line in text.splitlines())
    csv.writer(out, "excel-tab").writerows(rows)
    return out.getvalue().replace("\t,\t", '\t","\t').encode("utf-16")


def all_quoted(text):
    return re.sub("[^\t\n]+", lambda cell: '"' + cell[0].replace('"', '""') + '"', text).encode()


def results(command, data, forms, path):
    """For the clean file, and then for each form."""
    for save in [str.encode, *forms]:
        path.write_bytes(save(data))
        yield command(path)


@pytest.mark.parametrize("trees", [TREES, QUOTING * 2], ids=["comments", "none"])
@pytest.mark.parametrize("command", [["parse"], ["evaluate"], ["check"], ["convert", "-o", "-"]])
def test_treebanks(command, trees, tmp_path):
    def output(path):
        return re.sub("words/s.*", "", succeeds(*command, path).stdout)

    forms = [*FORMS.values(), by_a_spreadsheet, all_quoted]
    clean, *others = results(output, trees, forms, tmp_path / "trees.txt")
    assert clean and others == [clean] * len(forms)


def test_quotes_that_no_spreadsheet_added_are_kept():
    trees = QUOTING.replace("Zoë", '"Zoë"').replace('\t"\t', '\t""""\t')
    assert succeeds("convert", "-", "-o", "-", stdin=trees).stdout == trees


@pytest.mark.parametrize("command", ["train", "distill"])
def test_training(command, tmp_path):
    def weights(path):
        data = [path] if command == "train" else ["--silver", path]
        options = ["--dev", dev, "--lang", "xx", "--max-steps", 2, "--overwrite"]
        succeeds(command, *data, *options, "--config", config, "-o", tmp_path / "model")
        return bulk.contents(tmp_path / "model" / "fast_dep")

    dev, config = toy.write(tmp_path / "dev.conllu", 3, seed=1), toy.small_config(tmp_path)
    clean, resaved = results(weights, TREES, [by_a_spreadsheet], tmp_path / "trees.conllu")
    assert clean and resaved == clean


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.txt", "Zoë swam\nand left.\n\nOtters swim.\n", lambda a: succeeds("parse", a).stdout),
        ("a.jsonl", '{"text": "Zoë"}\n\n{"text": "Al"}\n', lambda a: succeeds("parse", a).stdout),
        ("a.csv", 'id,text\n\n1,"Zoë, go."\n2,Hi.\n', lambda a: succeeds("parse", a).stdout),
        ("a.txt", "Zoë swam\nand left.\n\nHi.\n", lambda a: passages.sample([a], 100, set())),
        ("a.cfg", read_config("fast").to_str(interpolate=False) + "\n", lambda a: read_config(a)),
    ],
    ids=["text", "JSONL", "CSV", "a teacher's text", "config"],
)
def test_other_files(name, text, read, tmp_path):
    clean, *others = results(read, text, FORMS.values(), tmp_path / name)
    assert clean and others == [clean] * len(FORMS)
