"""The obvious way to parse a file into CoNLL-U with spaCy, at spaCy's fastest settings.

python -m benchmarks.speed.spacy_script PIPELINE INPUT OUTPUT
"""

import sys

import conllu
import spacy
from spacy.tokens import Doc
from thinc.api import NumpyOps, set_current_ops


def main(pipeline: str, source: str, target: str) -> None:
    set_current_ops(NumpyOps(use_blis=False))
    nlp = spacy.load(pipeline)

    def sentence(words: conllu.TokenList) -> Doc:
        starts = [i == 0 for i in range(len(words))]
        return Doc(nlp.vocab, [word["form"] for word in words], sent_starts=starts)

    with open(source, encoding="utf-8") as given, open(target, "w", encoding="utf-8") as out:
        if source.endswith(".conllu"):
            docs = nlp.pipe(map(sentence, conllu.parse_incr(given)), batch_size=256)
        else:
            docs = nlp.pipe(map(str.strip, given), batch_size=64)
        for span in (span for doc in docs for span in doc.sents):
            out.write(f"# text = {span.text}\n")
            for n, token in enumerate(span, 1):
                head = 0 if token.head == token else token.head.i - span.start + 1
                misc = "_" if token.whitespace_ else "SpaceAfter=No"
                columns = n, token.text, "_", token.pos_, "_", "_", head, token.dep_, "_", misc
                out.write("\t".join(map(str, columns)) + "\n")
            out.write("\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
