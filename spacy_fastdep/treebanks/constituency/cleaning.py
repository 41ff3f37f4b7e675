"""Takes out of a tree what is not part of the sentence."""

from collections.abc import Callable

from .tree import EMPTY_ELEMENT, Node

# Turn and time codes, and the slash that ends a unit of transcribed speech.
MARKUP = ("CODE", "SU")


def remove_markup(root: Node, *, edited: bool) -> bool:
    """With `edited`, disfluencies go too. Returns whether any word remains."""
    unwanted = (*MARKUP, "EDITED") if edited else MARKUP
    _remove(root, lambda node: node.category in unwanted)
    return any(word.category != EMPTY_ELEMENT for word in root.words())


def remove_empty_elements(root: Node) -> None:
    _remove(root, lambda node: node.category == EMPTY_ELEMENT)


def _remove(root: Node, is_unwanted: Callable[[Node], bool]) -> None:
    """Phrases that this leaves empty go as well."""
    for phrase in reversed(root.phrases()):
        phrase.children = [
            child
            for child in phrase.children
            if (child.word or child.children) and not is_unwanted(child)
        ]
