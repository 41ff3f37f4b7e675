"""The plain text that a treebank was made from, as nearly as it can be rebuilt."""

from collections.abc import Sequence
from itertools import pairwise
from unicodedata import east_asian_width

from ..formats.conllu.sentence import Sentence

SENTENCES_A_PARAGRAPH = 10
# Marks before this share of the sentences would give their ends away.
_MAX_MARKED_SHARE = 0.9
# Korean is as wide as Chinese and Japanese, but about a quarter of it is spaces.
_MAX_SPACE_SHARE = 0.05


def paragraphs_of(sentences: Sequence[Sentence]) -> list[Sequence[Sentence]]:
    """As marked or, if no sentence or nearly every one has a mark, ten sentences at a time."""
    marked = [n for n, sentence in enumerate(sentences) if n and sentence.opens_paragraph]
    if not 0 < len(marked) < _MAX_MARKED_SHARE * (len(sentences) - 1):
        marked = list(range(SENTENCES_A_PARAGRAPH, len(sentences), SENTENCES_A_PARAGRAPH))
    bounds = [0, *marked, len(sentences)]
    return [sentences[first:end] for first, end in pairwise(bounds) if first < end]


def raw_paragraphs(sentences: Sequence[Sentence]) -> list[str]:
    """Sentences are joined by a space or, in Chinese and Japanese, by nothing."""
    texts = [list(map(sentence_text, paragraph)) for paragraph in paragraphs_of(sentences)]
    joint = "" if _is_unspaced("".join(map("".join, texts))) else " "
    return list(map(joint.join, texts))


def sentence_text(sentence: Sentence) -> str:
    """Its `# text` line if that spells its tokens, or else the tokens with their spacing."""
    spelled = sentence.text().strip()
    for comment in sentence.comments:
        key, _, text = comment[1:].partition("=")
        if key.strip() == "text" and "".join(text.split()) == "".join(spelled.split()):
            return text.strip()
    return spelled


def _is_unspaced(text: str) -> bool:
    if text.count(" ") >= _MAX_SPACE_SHARE * len(text):
        return False
    return 2 * sum(east_asian_width(character) in ("W", "F") for character in text) > len(text)
