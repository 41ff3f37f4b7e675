"""en_web_fast against en_core_web_sm, from raw text that neither model learned from.

    python -m benchmarks.accuracy.web_agreement DATA --peer en_core_web_sm --teacher en_core_web_trf

DATA holds trees/gum/dep and text-more/ntrex_news.txt.xz. Both are scored against the teacher's
output, which is kept in --labelled. --dev uses other documents, which are the ones to tune on.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import spacy
from spacy.matcher import DependencyMatcher
from spacy.scorer import PRFScore, Scorer
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from textacy.extract import subject_verb_object_triples

from benchmarks.common import read_gold
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.pipeline.loading import load_pipeline
from spacy_fastdep.recipes.pipeline_teacher import batches_by_length
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

BEAM = 4
Finder = Callable[[Doc], Iterable[tuple]]


def entities(doc: Doc) -> Iterator[tuple]:
    return ((span.start_char, span.end_char, span.label_) for span in doc.ents)


def noun_chunks(doc: Doc) -> Iterator[tuple]:
    return ((span.start_char, span.end_char) for span in doc.noun_chunks)


def attribute(name: str) -> Finder:
    return lambda doc: ((token.idx, len(token), str(getattr(token, name))) for token in doc)


def pattern_hits(doc: Doc) -> Iterator[tuple]:
    """Verbs that have both a subject and a direct object."""
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    dependents = [
        {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": label, "RIGHT_ATTRS": {"DEP": label}}
        for label in ("nsubj", "dobj")
    ]
    matcher = DependencyMatcher(doc.vocab)
    matcher.add("clause", [[verb, *dependents]])
    return (tuple(doc[at].idx for at in hit) for _, hit in matcher(doc))


def triples(doc: Doc) -> Iterator[tuple]:
    for triple in subject_verb_object_triples(doc):
        yield tuple(tuple(token.idx for token in part) for part in triple)


FINDERS: dict[str, Finder] = {
    "entities": entities,
    **{name.strip("_"): attribute(name) for name in ("tag_", "pos_", "morph", "lemma_")},
    "chunks": noun_chunks,
    "matcher": pattern_hits,
    "triples": triples,
}


def f_score(found: Iterable[Iterable], wanted: Iterable[Iterable]) -> float:
    score = PRFScore()
    for own, right in zip(found, wanted, strict=True):
        score.score_set(set(own), set(right))
    return 100 * score.fscore


def report(name: str, docs: list[Doc], reference: list[Doc]) -> None:
    examples = [Example(*pair) for pair in zip(docs, reference, strict=True)]
    arcs = Scorer.score_deps(examples, "dep", getter=lambda token, _: token.dep_.lower())
    scores = [100 * arcs["dep_las"]]
    scores += [f_score(map(find, docs), map(find, reference)) for find in FINDERS.values()]
    print(f"{name:40}{''.join(f'{score:>10.2f}' for score in scores)}", flush=True)


def teachers_docs(teacher: str, texts: list[str], path: Path) -> list[Doc]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        nlp, parsed = spacy.load(teacher), {}
        for batch in batches_by_length(texts):
            parsed.update(zip(batch, nlp.pipe([texts[at] for at in batch]), strict=True))
        DocBin(docs=map(parsed.get, range(len(texts)))).to_disk(path)
    docs = list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))
    if [doc.text for doc in docs] != texts:
        raise SystemExit(f"{path} holds other text: remove it")
    return docs


def text_sets(data: Path, is_dev: bool) -> dict[str, list[str]]:
    documents = enumerate(sorted((data / "trees" / "gum" / "dep").glob("*.conllu")))
    chosen = [path for number, path in documents if bool(number % 3) == is_dev]
    gum = [text for path in chosen for text in raw_paragraphs(read_gold(path))]
    if is_dev:
        return {"GUM-dev": gum}
    return {"GUM": gum, "NTREX": list(read_lines(data / "text-more" / "ntrex_news.txt.xz"))}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--model", default="en_web_fast")
    arguments.add_argument("--peer", default="en_core_web_sm")
    arguments.add_argument("--teacher", default="en_core_web_trf")
    arguments.add_argument("--labelled", type=Path, default=Path("corpus", "agreement"))
    arguments.add_argument("--dev", action="store_true")
    args = arguments.parse_args()
    ours, peer = load_pipeline(args.model), spacy.load(args.peer)
    with_beam = load_pipeline(args.model, beam=BEAM)
    print(f"{'':40}{''.join(f'{name:>10}' for name in ('arcs', *FINDERS))}")
    for name, texts in text_sets(args.data, args.dev).items():
        teachers = teachers_docs(args.teacher, texts, args.labelled / f"{name}.spacy")
        own, peers = list(ours.pipe(texts)), list(peer.pipe(texts))
        print(f"{name}: {sum(map(len, teachers)):,} words")
        report("  the peer against the teacher", peers, teachers)
        report("  ours against the teacher", own, teachers)
        report(f"  with a beam of {BEAM}", list(with_beam.pipe(texts)), teachers)
        report("  ours against the peer", own, peers)


if __name__ == "__main__":
    main()
