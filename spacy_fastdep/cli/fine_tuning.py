"""What `train --from` adds to training."""

from collections.abc import Iterator
from itertools import tee
from pathlib import Path

import spacy
from spacy.language import Language
from thinc.api import Config

from ..errors import UserError
from ..formats.conllu.entities import add_entities, entity_tags
from ..formats.conllu.sentence import BLANK, UPOS, XPOS, Sentence
from ..pipeline.corpus import create_corpus_v1
from ..pipeline.docs.conllu import fill_predictions, unparsed_doc
from ..pipeline.loading import fast_parsers
from ..progress import say
from . import train_config


def tagged_by(base: Language, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """Missing tags and entities are taken from the base model, or they would drift."""
    originals, twins = tee(sentences)
    has_entities = any(parser.core.inventory.entity_types for parser in fast_parsers(base))
    docs = base.pipe(unparsed_doc(base.vocab, sentence) for sentence in twins)
    for sentence, doc in zip(originals, docs, strict=True):
        fill_predictions(parsed := sentence.untagged(), doc)
        for row, guess in zip(sentence.words, parsed.words, strict=True):
            if row[UPOS] == row[XPOS] == BLANK:
                row[UPOS], row[XPOS] = guess[UPOS], guess[XPOS]
        if has_entities and entity_tags(sentence) is None:
            add_entities(
                sentence, [one.ent_type_ and f"{one.ent_iob_}-{one.ent_type_}" for one in doc]
            )
        yield sentence


def put_back(tuned: Language, base: Language) -> Language:
    """The base pipeline, with its tokenizer and other components, around the tuned parser."""
    if base.lang != tuned.lang:
        say(f"The language is no longer {base.lang}, so only the base pipeline's parser is kept.")
        return tuned
    fast_parsers(base)[0].from_bytes(fast_parsers(tuned)[0].to_bytes())
    base.meta["performance"] = base.meta.get("performance", {}) | tuned.meta["performance"]
    return base


def start_from(base: Language, config: Config, work: Path) -> None:
    if not (parsers := fast_parsers(base)):
        raise UserError("--from needs a pipeline with a fast_dep component")
    parser, known = parsers[0], set(parsers[0].labels)
    parser.extend(lambda: create_corpus_v1(work / "train.spacy")(base))
    if added := sorted(set(parser.labels) - known):
        say(f"New labels: {', '.join(added)}")
    if parser.settings.encoder.kind == "tok2vec":
        raise UserError(
            "--from can't fine-tune a tok2vec model: source it in a `spacy train` config"
        )
    if parser.settings.reads_doc_tags:
        config["corpora"]["dev"]["with_tags"] = True
    _in_language(base, parser.name, config["nlp"]["lang"]).to_disk(work / "base")
    name = train_config.parser_name(config)
    config["components"][name] = {"source": str(work / "base"), "component": parser.name}


def _in_language(base: Language, name: str, lang: str) -> Language:
    """spaCy sources a component only from a pipeline of the same language."""
    if base.lang == lang:
        return base
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}})
    nlp.add_pipe(name, source=base)
    return nlp
