"""The bundled models: a folder each, with the saved component and its model card."""

from pathlib import Path

from ..errors import UserError

LANGUAGES = {"en_ewt_fast": "en", "en_ewt_accurate": "en", "en_web_fast": "en"}
# Those that give Universal Dependencies trees.
UNIVERSAL = ("en_ewt_fast", "en_ewt_accurate")
DEFAULT = "en_ewt_fast"
DEFAULTS = {"en": DEFAULT}
AUTO = "auto"


def choose(name: str | None, lang: str | None) -> str | None:
    """The bundled model that a `pretrained` setting means, if any."""
    return DEFAULTS.get(lang or "") if name == AUTO else name


def folder(name: str) -> Path:
    if name not in LANGUAGES:
        raise UserError(f"there is no bundled model {name!r}: choose from {', '.join(LANGUAGES)}")
    return Path(__file__).parent / name
