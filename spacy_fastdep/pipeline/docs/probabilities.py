"""Arc probabilities, as the extension `token._.arc_prob`."""

from spacy.attrs import IDX
from spacy.tokens import Doc, Token

from ...annotations import PROBABILITY, Annotations


def register() -> None:
    if not Token.has_extension(PROBABILITY):
        Token.set_extension(PROBABILITY, default=None)


def write(docs: list[Doc], parsed: Annotations) -> None:
    positions, bounds = parsed.positions, parsed.bounds
    if parsed.probabilities is None or positions is None:
        return
    register()
    for doc, start, end in zip(docs, bounds, bounds[1:], strict=False):
        offsets = doc.to_array(IDX)[positions[start:end]].tolist()
        # spaCy's own key for a token's extension, without making a Token for each word.
        keys = [("._.", PROBABILITY, offset, None) for offset in offsets]
        doc.user_data.update(zip(keys, parsed.probabilities[start:end].tolist(), strict=True))  # type: ignore[arg-type]
