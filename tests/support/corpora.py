"""Made-up corpora in the folder layouts of the licensed ones."""

import itertools
import re

from . import toy


def trees(root_label):
    for subject, verb, thing in itertools.product(toy.NOUNS[:3], toy.VERBS, toy.NOUNS[3:5]):
        yield (
            f"({root_label} (S (NP-SBJ (DT The) (NN {subject}))\n"
            f"    (VP (VBZ {verb}) (NP (DT the) (NN {thing}))) (. .)))\n"
        )


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def ptb(root, sections=range(25), recase=str):
    for section in sections:
        name = f"parsed/mrg/wsj/{section:02}/wsj_{section:02}01.mrg"
        _write(root / recase(name), "".join(trees("")))
    return root


def ontonotes(root, documents):
    for document in documents:
        name = f"data/files/data/english/annotations/{document}.parse"
        _write(root / name, "\n".join(trees("TOP")))
    return root


def conll_2012(root):
    bits = ["(TOP(S(NP*", "*)", "(VP*", "(NP*", "*))", "*))"]
    for split in ("train", "development", "test"):
        document, lines = f"nw/wsj/00/{split}", []
        for tree in trees("TOP"):
            for i, (tag, word) in enumerate(re.findall(r"\((\S+) ([^()\s]+)\)", tree)):
                lines.append(f"{document}  0  {i}  {word}  {tag}  {bits[i]}  -  -  -  -  *  -")
            lines.append("")
        text = "\n".join([f"#begin document ({document}); part 000", *lines, "#end document\n"])
        path = root / "v4" / "data" / split / "data" / "english" / "annotations" / document
        _write(path.with_suffix(".v4_gold_conll"), text)
        _write(path.with_suffix(".v4_gold_skel"), re.sub(r"(  \d+  \d+  )\S+", r"\1[WORD]", text))
    return root
