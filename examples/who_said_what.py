"""Who said what, by one DuckDB query over news in several languages.

python examples/who_said_what.py [TEXT_FILE]
"""

import sys
from pathlib import Path

import duckdb

from spacy_fastdep import Parser

NEWS = [
    "Maria Lopez said that the bridge will open in May.",
    "Marie Durand a déclaré que le pont du village est fermé.",
    "Anna Schmidt sagte, dass die Brücke im Mai eröffnet wird.",
]
# A person is the subject of a verb that has a clause as its complement. No word of any language
# is named, so it also finds who thinks or hopes what.
QUERY = """
    SELECT person.lang, person.text, person.head_lemma, sentence.text[
        first.offset - sentence.offset + 1 : last.end - sentence.offset
    ].trim(', ')
    FROM entities person
    JOIN words clause USING (source, document, sentence, head)
    JOIN sentences sentence USING (source, document, sentence)
    JOIN words first USING (source, document, sentence)
    JOIN words last USING (source, document, sentence)
    WHERE person.label = 'PER' AND person.deprel = 'nsubj' AND clause.deprel = 'ccomp'
        AND first.position = clause.left_edge AND last.position = clause.right_edge
    ORDER BY source, document, clause.position
"""


def statements(texts: list[str]) -> list[tuple[str, str, str, str]]:
    result, database = Parser.load("auto").parse(texts), duckdb.connect()
    for layout in ("words", "sentences", "entities"):
        database.register(layout, result.to_arrow(layout))
    return database.sql(QUERY).fetchall()


if __name__ == "__main__":
    texts = Path(sys.argv[1]).read_text("utf-8").splitlines() if sys.argv[1:] else NEWS
    for row in statements(texts):
        print(*row, sep=" | ")
