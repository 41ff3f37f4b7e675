"""A very fast dependency parser: `nlp.add_pipe("fast_dep")` in spaCy, or `Parser` without it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import Parser, ParseResult, load
    from .recipes.run import train

__all__ = ["ParseResult", "Parser", "load", "train"]


def __getattr__(name: str) -> Any:
    # Every `spacy.Language()` imports this package, so the rest is imported on use.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "train":
        from .recipes.run import train

        return train
    from . import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted([*__all__, *(name for name in globals() if name.startswith("__"))])
