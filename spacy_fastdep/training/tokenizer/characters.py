"""What a tokenizer knows of Unicode. It is saved with the model, so upgrades change no tokens."""

from functools import cache

import numpy
import regex

from ...runtime.text.tokenizer.codes import ALIKE_MARKS, FIRST_COARSE, Kind, Role

# A later pattern overrides an earlier one.
_KINDS = {
    Kind.PUNCTUATION: r"\p{P}",
    Kind.DASH: r"\p{Pd}",
    Kind.OPENER: r"\p{Ps}",
    Kind.CLOSER: r"\p{Pe}",
    Kind.QUOTE: r"""[\p{Pi}\p{Pf}"'`´„‚]""",
    Kind.LETTER: r"[\p{L}\p{M}\p{Nl}\p{No}--ʼ]",
    Kind.LOWER: r"\p{Ll}",
    Kind.UPPER: r"[\p{Lu}\p{Lt}]",
    Kind.HAN: r"\p{Han}",
    Kind.HIRAGANA: r"\p{Hiragana}",
    Kind.KATAKANA: r"[\p{Katakana}ーｰ]",
    Kind.UNSPACED: r"[[\p{Line_Break=SA}\p{Tibetan}]&&[\p{L}\p{M}]]",
    Kind.DIGIT: r"\p{Nd}",
    Kind.EMOJI: r"[\p{Extended_Pictographic}\p{Regional_Indicator}--\p{L}]",
}
_ROLES = {
    Role.PICTURE: r"\p{Extended_Pictographic}",
    Role.EXTEND: r"[\p{GCB=Extend}\p{GCB=SpacingMark}]",
    Role.SILENT: r"[\p{Cf}\p{Variation_Selector}]",
    Role.JOINER: r"\p{GCB=ZWJ}",
    Role.LINKER: r"\p{InCB=Linker}",
    Role.CONSONANT: r"\p{InCB=Consonant}",
    Role.FLAG: r"\p{GCB=Regional_Indicator}",
    Role.PREPEND: r"\p{GCB=Prepend}",
    **{Role[f"JAMO_{part}"]: rf"\p{{GCB={part}}}" for part in ("L", "V", "T", "LV", "LVT")},
}
_ALIKE = {"$": r"\p{Sc}"} | {mark: f"[{others}]" for mark, others in ALIKE_MARKS.items()}


@cache
def character_table(folds_marks: bool) -> dict[str, numpy.ndarray]:
    """Letters are always folded to lower case, and digits to 0."""
    codes = numpy.r_[0:FIRST_COARSE, FIRST_COARSE:0x110000:16].astype("<u4")
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")

    def marked(patterns: dict, default: int) -> numpy.ndarray:
        column = numpy.full(len(text), default, "int32")
        for value, pattern in patterns.items():
            for run in regex.finditer(f"(?V1){pattern}+", text):
                column[slice(*run.span())] = value
        return column

    alike = {"0": r"\p{Nd}"} | (_ALIKE if folds_marks else {})
    folded = marked({ord(one): pattern for one, pattern in alike.items()}, 0)
    for capital in regex.finditer(r"[\p{Lu}\p{Lt}]", text):
        folded[capital.start()] = ord(capital[0].lower()[0])
    kinds = marked(_KINDS, Kind.SYMBOL)
    kinds[ord("ʼ")] = Kind.QUOTE
    values = 256 * (folded - codes) * (folded > 0) + 16 * marked(_ROLES, Role.BASE) + kinds
    firsts = numpy.flatnonzero(numpy.diff(values, prepend=-1))
    return {
        "character_values": values[firsts].astype("int32"),
        "character_runs": numpy.diff(firsts, append=len(values)).astype("int32"),
    }
