"""The bundled models: a folder each, with the saved component and its model card."""

from pathlib import Path

from ..errors import UserError

LANGUAGES = {"en_ewt_fast": "en", "en_ewt_accurate": "en"}
DEFAULTS = {"en": "en_ewt_fast"}
AUTO = "auto"


def choose(name: str | None, lang: str | None) -> str | None:
    """The bundled model that a `pretrained` setting means, if any."""
    if name == AUTO:
        return DEFAULTS.get(lang or "")
    if name is not None and name not in LANGUAGES:
        raise UserError(f"there is no bundled model {name!r}: choose from {', '.join(LANGUAGES)}")
    return name


def folder(name: str) -> Path:
    return Path(__file__).parent / name
