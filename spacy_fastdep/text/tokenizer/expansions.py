"""Multiword tokens whose words don't spell them, such as French "du"."""

from typing import NamedTuple


class Expansion(NamedTuple):
    """The words of a whole token or, with `is_ending`, those that follow the rest of it."""

    text: str
    is_ending: bool
    words: tuple[str, ...]

    def apply(self, token: str) -> list[str]:
        """The words, in the token's case."""
        if len(token) > 1 and token.isupper():
            words = [word.upper() for word in self.words]
        elif token[0].isupper() and not self.is_ending:
            words = [self.words[0][0].upper() + self.words[0][1:], *self.words[1:]]
        else:
            words = list(self.words)
        return [token.rpartition("-")[0], *words] if self.is_ending else words
