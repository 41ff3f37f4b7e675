"""One code for each language, however an input or a detector writes it."""

from contextlib import suppress
from functools import lru_cache

from ..pretrained import DEFAULTS

# Varieties that detectors can't tell from a language in a few sentences, and older codes.
_ALIASES = {"no": "nb", "nn": "nb", "ms": "id", "wuu": "zh", "yue": "zh", "iw": "he", "jw": "jv"}
_ALIASES |= {"pcm": "en", "sco": "en", "ext": "es", "arz": "ar", "ary": "ar"}
# How inputs and detectors say that they don't know.
_UNKNOWN = {"", "un", "und", "unk", "unknown", "mul", "zxx", "xx", "na", "n/a", "none", "null", "-"}


@lru_cache(maxsize=4096)
def code_of(name: str) -> str | None:
    """For a code such as pt, pt-BR or por, or an English name. None if it names no language."""
    name = name.strip().lower().replace("_", "-")
    if name in _UNKNOWN:
        return None
    code = name.partition("-")[0]
    if len(code) != 2:
        code = _codes_by_name().get(name) or _two_letters(code)
    return None if code in _UNKNOWN else _ALIASES.get(code, code)


def no_model(code: str) -> str:
    return f"the language is {_name(code)}, and there are models only for {', '.join(DEFAULTS)}"


def taken_for_quotations(code: str, count: int) -> str:
    texts = "1 text seems" if count == 1 else f"{count:,} texts seem"
    return (
        f"{texts} to quote {_name(code)}, which has no model, so the main language's model was used"
    )


def _name(code: str) -> str:
    names = [name for name, own in _codes_by_name().items() if _ALIASES.get(own, own) == code]
    return f"{names[0].title()} ({code})" if names else repr(code[:40])


@lru_cache(maxsize=1)
def _codes_by_name() -> dict[str, str]:
    import pycld2

    return {name.lower(): code.partition("-")[0] for name, code in pycld2.LANGUAGES}


def _two_letters(code: str) -> str:
    import langcodes

    with suppress(ValueError):
        return langcodes.standardize_tag(code, macro=True).partition("-")[0]
    return code
