"""Subject, verb and object triples from raw text, found in SQL and again in Python.

python examples/triples.py [TEXT_FILE]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

import spacy_fastdep

TEXT = (
    "Otters eat fish. The heron slept.\nThe mayor opened a bridge, and the town bought two ferries."
)
QUERY = """
    SELECT subject.word, subject.head_lemma, object.word
    FROM words subject JOIN words object USING (source, document, head)
    WHERE subject.deprel = 'nsubj' AND object.deprel IN ('obj', 'dobj')
    ORDER BY source, document, subject.position, object.position
"""
Triple = tuple[str, str, str]


def in_sql(text: str) -> list[Triple]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "words.parquet")
        options = "--input-format", "lines", "--layout", "words", "-o", str(output)
        command = [sys.executable, "-m", "spacy_fastdep", "parse", "-", *options]
        subprocess.run(command, input=text, encoding="utf-8", check=True)
        return duckdb.read_parquet(str(output)).query("words", QUERY).fetchall()


def in_python(text: str) -> list[Triple]:
    return [
        (subject.text, subject.head.lemma_, child.text)
        for doc in spacy_fastdep.load("en").pipe(text.splitlines())
        for subject in doc
        if subject.dep_ == "nsubj"
        for child in subject.head.children
        if child.dep_ in ("obj", "dobj")
    ]


if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text("utf-8") if sys.argv[1:] else TEXT
    for find in (in_sql, in_python):
        print(f"{find.__name__}: {find(text)}")
