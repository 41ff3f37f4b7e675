"""What `train --from` adds to training."""

from collections.abc import Sequence

from spacy.language import Language

from ..errors import UserError
from ..formats.conllu.entities import add_entities, entity_tags
from ..formats.conllu.sentence import BLANK, UPOS, XPOS, Sentence
from ..pipeline.component import FastDependencyParser
from ..pipeline.docs.conllu import fill_predictions, unparsed_doc
from ..pipeline.loading import fast_parsers, needs_tags
from ..progress import say
from ..training.counts import CorpusCounts


def parser_of(base: Language) -> FastDependencyParser:
    if not (parsers := fast_parsers(base)):
        raise UserError("--from needs a pipeline with a fast_dep component")
    if parsers[0].settings.encoder.kind == "tok2vec":
        raise UserError(
            "--from can't fine-tune a tok2vec model: source it in a `spacy train` config"
        )
    return parsers[0]


def complete(sentences: Sequence[Sentence], base: Language) -> None:
    """Give one file's sentences the base's own tags and entities where they lack them.

    The model would otherwise drift, or forget the types of entity that the file doesn't mark.
    """
    if needs_tags(base):
        return
    marked = {tag[2:] for sentence in sentences for tag in entity_tags(sentence) or ()}
    types = set(parser_of(base).core.inventory.entity_types)
    docs = base.pipe(unparsed_doc(base.vocab, sentence) for sentence in sentences)
    for sentence, doc in zip(sentences, docs, strict=True):
        fill_predictions(parsed := sentence.untagged(), doc)
        for row, guess in zip(sentence.words, parsed.words, strict=True):
            if row[UPOS] == row[XPOS] == BLANK:
                row[UPOS], row[XPOS] = guess[UPOS], guess[XPOS]
        given = entity_tags(sentence)
        # Without any, it would teach that a new type is absent where nobody looked for it.
        if types and (given or marked - {""} <= types):
            tags = given or [""] * len(doc)
            for span in doc.ents:
                is_wanted = span.label_ in types and not (given and span.label_ in marked)
                if is_wanted and not any(tags[span.start : span.end]):
                    tags[span.start : span.end] = [f"{one.ent_iob_}-{span.label_}" for one in span]
            add_entities(sentence, tags)


def start_from(
    base: FastDependencyParser, parser: FastDependencyParser, counts: CorpusCounts
) -> None:
    parser.from_bytes(base.to_bytes())
    parser.extend_from_counts(counts)
    # It is shown the treebank's own words, whatever tokenizer stands beside it.
    parser.host.gives_words = True
    if added := sorted(set(parser.labels) - set(base.labels)):
        say(f"New labels: {', '.join(added)}")


def put_back(tuned: Language, base: Language) -> Language:
    """The base pipeline, with its tokenizer and other components, around the tuned parser."""
    if base.lang != tuned.lang:
        say(f"The language is no longer {base.lang}, so only the base pipeline's parser is kept.")
        return tuned
    parser_of(base).from_bytes(fast_parsers(tuned)[0].to_bytes())
    base.meta["performance"] = base.meta.get("performance", {}) | tuned.meta.get("performance", {})
    return base
