"""The numbers in a tokenizer's tables, as in tokenizer.h."""

from enum import IntEnum, IntFlag

# What a character is. UNSPACED is a letter of Thai or a script like it, and EDGE a chunk's edge.
Kind = IntEnum(
    "Kind",
    "LOWER UPPER LETTER HAN HIRAGANA KATAKANA UNSPACED DIGIT "
    "PUNCTUATION DASH OPENER CLOSER QUOTE SYMBOL EMOJI EDGE",
    start=0,
)
# What it does in a grapheme cluster. A SILENT one extends a cluster, and can't be seen.
Role = IntEnum(
    "Role",
    "BASE EXTEND SILENT JOINER LINKER CONSONANT FLAG PREPEND PICTURE "
    "JAMO_L JAMO_V JAMO_T JAMO_LV JAMO_LVT",
    start=0,
)
# How the lexicon knows a string.
Listed = IntFlag("Listed", "WORD PREFIX ENDING ABBREVIATION COMMON")
# Two kinds that are seldom parted, or that may have a word's inner space between them.
PairFlag = IntFlag("PairFlag", "QUIET JOINABLE")
# What happens at a gap: nothing, a new token, or a new word of the same token.
KEEP, CUT_TOKEN, CUT_WORD = range(3)

# The table of characters has a row for each code point up to here, and then one for every 16.
FIRST_COARSE = 0x20000
N_CHARACTER_ROWS = FIRST_COARSE + (0x110000 - FIRST_COARSE) // 16
# In clusters: the longest ending, and the longest word that is sought in text without spaces.
MAX_ENDING, MAX_MATCHED = 6, 10
# A treebank has few of the ways to write each of these marks.
ALIKE_MARKS = {"'": "‘’‚‛′´ʼ", '"': "“”„‟″«»", "-": "‐‑‒−", "–": "—―"}
