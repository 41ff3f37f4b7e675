"""Inputs for bulk jobs, and ways to read their outputs back."""

import json
import re

import conllu

from support import toy


def texts(count, seed=0):
    """Documents of a few sentences, each unlike the rest."""
    sentences = toy.sentences(3 * count, seed)
    return [
        f"Case {n}. " + "".join(one.text() for one in sentences[3 * n : 3 * n + 3]).strip()
        for n in range(count)
    ]


def write_jsonl(path, documents):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (
        {"id": f"d{n}", "text": one} if isinstance(one, str) else one
        for n, one in enumerate(documents)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def unescaped(text):
    letters = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "\\": "\\"}
    return re.sub(r"\\(u....|.)", lambda m: letters.get(m[1]) or chr(int(m[1][1:], 16)), text)


def rebuilt(output):
    """Each document's (ID, text) from CoNLL-U, as `docs/bulk.md` says to."""
    documents = []
    for sentence in conllu.parse(output):
        if "newdoc id" in sentence.metadata:
            documents.append((unescaped(sentence.metadata["newdoc id"]), []))
        documents[-1][1].extend(sentence)
    return [(name, _text(words)) for name, words in documents]


def _text(words):
    text = ""
    for word in words:
        misc = word["misc"] or {}
        usual = "" if misc.get("SpaceAfter") == "No" or word is words[-1] else " "
        spelling = unescaped(misc["SpacesInToken"]) if "SpacesInToken" in misc else word["form"]
        text += unescaped(misc.get("SpacesBefore", "")) + spelling
        text += unescaped(misc.get("SpacesAfter", usual))
    return text


def contents(folder):
    """The visible files' bytes."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    named = ((path.relative_to(folder).as_posix(), path) for path in files)
    return {name: path.read_bytes() for name, path in named if not name.startswith(".")}
