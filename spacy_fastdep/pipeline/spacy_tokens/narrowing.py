"""A regular expression without the parts that can't match in text of a given alphabet.

spaCy's affix patterns try hundreds of alternatives at each letter, nearly all about marks that
the word lacks. This reads the standard library's own parse, and keeps any part it doesn't know.
"""

import re
import sys
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import Any

_parser, _compiler = map(
    import_module,
    ["re._parser", "re._compiler"] if sys.version_info >= (3, 11) else ["sre_parse", "sre_compile"],
)


class _CannotMatch(Exception):
    pass


class Narrower:
    def __init__(self, pattern: re.Pattern) -> None:
        self.pattern, self.tree = pattern, _parser.parse(pattern.pattern, pattern.flags)
        self.classes: dict[int, re.Pattern] = {}

    def within(self, alphabet: str) -> re.Pattern | None:
        """Has the pattern's matches in any text of these characters. None if there can be none."""
        if self.pattern.flags & re.IGNORECASE:
            return self.pattern
        try:
            return self._compiled(self._sequence(self.tree, alphabet))
        except _CannotMatch:
            return None

    def _compiled(self, sequence: Any) -> re.Pattern:
        return _compiler.compile(sequence, self.pattern.flags)

    def _sequence(self, nodes: Any, alphabet: str) -> Any:
        return _parser.SubPattern(self.tree.state, [self._node(node, alphabet) for node in nodes])

    def _node(self, node: tuple, alphabet: str) -> tuple:
        kind, value = node
        match kind.name, value:
            case "LITERAL", code if chr(code) not in alphabet:
                raise _CannotMatch
            case "IN", _:
                return kind, [(_parser.LITERAL, ord(c)) for c in self._members(node, alphabet)]
            case "BRANCH", (_, branches):
                return kind, (None, self._branches(branches, alphabet))
            # A group that sets no flags, or a look ahead or behind that must succeed.
            case ("SUBPATTERN", (_, 0, 0, inner)) | ("ASSERT", (_, inner)):
                return kind, (*value[:-1], self._sequence(inner, alphabet))
            case "MAX_REPEAT" | "MIN_REPEAT", (least, most, inner):
                with nullcontext() if least else suppress(_CannotMatch):
                    return kind, (least, most, self._sequence(inner, alphabet))
        return node

    def _members(self, node: tuple, alphabet: str) -> list[str]:
        if id(node) not in self.classes:
            self.classes[id(node)] = self._compiled(_parser.SubPattern(self.tree.state, [node]))
        if not (members := list(filter(self.classes[id(node)].match, alphabet))):
            raise _CannotMatch
        return members

    def _branches(self, branches: list, alphabet: str) -> list:
        kept = []
        for branch in branches:
            with suppress(_CannotMatch):
                kept.append(self._sequence(branch, alphabet))
        if not kept:
            raise _CannotMatch
        return kept
