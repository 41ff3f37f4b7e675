"""Multiword tokens whose words don't spell them, such as French "du"."""

from typing import NamedTuple

from .codes import ALIKE_MARKS

_PLAIN_MARKS = {ord(other): mark for mark, others in ALIKE_MARKS.items() for other in others}
_PLAIN_HYPHENS = dict.fromkeys(map(ord, ALIKE_MARKS["-"]), "-")


class Expansion(NamedTuple):
    """The words of a whole token or, with `is_ending`, those that follow the rest of it."""

    text: str
    is_ending: bool
    words: tuple[str, ...]
    stem_end: str = ""  # is added to the rest, as the "á" of "realizar-se-á" is

    def apply(self, token: str) -> list[str]:
        """The words, in the token's case, or none if the rule is not for this token.

        Rules are found by a hash, which may collide and to which all digits are alike.
        """
        size = len(token) - len(self.text)
        stem, own = " ".join(token[:size].split()), token[size:]
        if size < 0 or bool(stem) != self.is_ending:
            return []
        if own == self.text and token.islower():
            words = list(self.words)
        elif _folded(own) != _folded(self.text):
            return []
        elif tuple(self.text.removeprefix("-").split("-")) == self.words:
            # The token spells them, between its hyphens.
            words = own.translate(_PLAIN_HYPHENS).removeprefix("-").split("-")
        else:
            words = self._in_case_of(token)
        stem += self.stem_end.upper() if token.isupper() else self.stem_end
        return [stem, *words] if self.is_ending else words

    def _in_case_of(self, token: str) -> list[str]:
        if len(token) > 1 and token.isupper():
            return [word.upper() for word in self.words]
        if token[0].isupper() and not self.is_ending:
            return [self.words[0][0].upper() + self.words[0][1:], *self.words[1:]]
        return list(self.words)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # One character for each, as in the tokenizer's table.
    return "".join(character.lower()[0] for character in text).translate(_PLAIN_MARKS)
