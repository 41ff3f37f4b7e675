"""What a run has learned, and how well."""

from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.training import Example

from ..evaluation import score_from_text, score_from_words
from ..formats.conllu.entities import entity_tags
from ..formats.conllu.sentence import Sentence
from ..pipeline.callbacks import trained_parsers
from ..pipeline.docs.conllu import gold_docs, unparsed_doc
from ..pipeline.loading import needs_tags
from ..pipeline.tokenizer import DocTokenizer

Scores = dict[str, float]


@dataclass
class Report:
    """Scores are in percent, by the names of CoNLL 2018's measures, and "Entities"."""

    output: Path
    parts: list[str]
    from_raw_text: bool
    dev: Scores = field(default_factory=dict)
    test: Scores = field(default_factory=dict)
    # With the teacher, from the words of held-out sentences that it labelled.
    agreement: Scores = field(default_factory=dict)
    words_a_second: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"Learned: {', '.join(self.parts)}."]
        start = "from raw text" if self.from_raw_text else "from its own words and tags"
        for title, scores in [
            (f"Scores on the dev data, {start}:", self.dev),
            (f"Scores on the test data, {start}:", self.test),
            ("Agreement with the teacher on held-out sentences, from their words:", self.agreement),
        ]:
            if scores:
                lines += [title, *(f"{name:<10}{value:>10.2f}" for name, value in scores.items())]
        if self.words_a_second:
            lines.append("Words a second, without tokenising:")
            lines += [f"{name:<10}{speed:>10,.0f}" for name, speed in self.words_a_second.items()]
        return "\n".join(lines)


def parts_of(nlp: Language) -> list[str]:
    core = trained_parsers(nlp)[0].core
    has = {"words": isinstance(nlp.tokenizer, DocTokenizer), "sentences": True}
    has |= {"tags": any(map(any, core.tags)), "lemmas": "lemmas" in core.word_columns}
    has |= {"features": "feats" in core.word_columns, "trees": True}
    has[f"entities ({', '.join(core.inventory.entity_types)})"] = "entities" in core.word_columns
    return [part for part, is_learned in has.items() if is_learned]


def scores_of(
    nlp: Language, folder: Path, gold: list[Sentence], is_raw: bool, gpu_id: int
) -> Scores:
    """`folder` is where `nlp` is saved."""
    if not any(any(sentence.heads) for sentence in gold):
        return {}
    given = str(folder.absolute()), 1, None, gold
    is_raw = is_raw and not needs_tags(nlp)
    metrics, _ = score_from_text(*given, gpu_id) if is_raw else score_from_words(*given)
    return {name: tally.f1 for name, tally in metrics.items()} | entity_scores(nlp, gold)


def entity_scores(nlp: Language, sentences: list[Sentence]) -> Scores:
    """The F-score from the sentences' own words, over the types that they have."""
    known = [sentence for sentence in sentences if entity_tags(sentence)]
    types = {tag[2:] for sentence in known for tag in entity_tags(sentence) or () if tag}
    found = list(nlp.pipe(unparsed_doc(nlp.vocab, one, needs_tags(nlp)) for one in known))
    if not types or not any(doc.has_annotation("ENT_IOB") for doc in found):
        return {}
    for doc in found:
        doc.set_ents([span for span in doc.ents if span.label_ in types])
    examples = map(Example, found, gold_docs(nlp.vocab, known, 1))
    return {"Entities": 100 * (get_ner_prf(examples)["ents_f"] or 0.0)}
