"""The bundled models: a folder each, with the saved component and its model card."""

import re
from pathlib import Path

from ..errors import UserError

DEFAULT = "en_ewt_fast"
DEFAULTS = {
    "en": DEFAULT,
    "fr": "fr_sequoia_fast",
    "pt": "pt_bosque_fast",
    "ja": "ja_gsd_fast",
    "de": "de_gsd_fast",
    "es": "es_gsd_fast",
    "zh": "zh_gsdsimp_fast",
    "ru": "ru_gsd_fast",
    "it": "it_markit_fast",
    "nl": "nl_alpino_fast",
    "ko": "ko_kaist_fast",
    "sv": "sv_talbanken_fast",
    "tr": "tr_boun_fast",
    "id": "id_gsd_fast",
    "uk": "uk_parlamint_fast",
    "da": "da_ddt_fast",
    "ro": "ro_rrt_fast",
    "fa": "fa_perdt_fast",
    "sl": "sl_ssj_fast",
    "nb": "nb_bokmaal_fast",
}
EWT = (DEFAULT, "en_ewt_accurate")
# Those that give Universal Dependencies trees.
UNIVERSAL = tuple(dict.fromkeys([*EWT, *DEFAULTS.values()]))
LANGUAGES = {name: name.partition("_")[0] for name in (*EWT, "en_web_fast", *UNIVERSAL)}
AUTO = "auto"


def default_for(lang: str) -> str:
    if lang == AUTO:
        return AUTO
    if (name := DEFAULTS.get(re.split("[-_]", lang.lower())[0])) is None:
        raise UserError(
            f"there is no bundled model for the language {lang!r}, only for "
            f"{', '.join(DEFAULTS)}: train one with `python -m spacy_fastdep train`"
        )
    return name


def choose(name: str | None, lang: str | None) -> str | None:
    """The bundled model that a `pretrained` setting means, if any."""
    if name == AUTO:
        return DEFAULTS.get(lang or "")
    return name and DEFAULTS.get(name, name)


def folder(name: str) -> Path:
    if name not in LANGUAGES:
        raise UserError(f"there is no bundled model {name!r}: choose from {', '.join(LANGUAGES)}")
    return Path(__file__).parent / name
