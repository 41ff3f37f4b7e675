"""A word's spelling as the model sees it. Saved models depend on every rule here."""
from cpython.unicode cimport (
    Py_UNICODE_ISALPHA,
    Py_UNICODE_ISDIGIT,
    Py_UNICODE_ISLOWER,
    Py_UNICODE_ISUPPER,
)

from unicodedata import category, normalize

import numpy

cdef dict PLAIN_FORMS = str.maketrans({
    **dict.fromkeys("‘’‚‛′´ʼ‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", "--"),
    # Soft hyphen, zero-width space, word joiner, byte-order mark, variation selectors.
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff\ufe0e\ufe0f"),
})
cdef dict ZEROED_DIGITS = str.maketrans("123456789", "000000000")
cdef dict WHOLE_WORDS = {"``": '"', "''": '"', "`": "'"}
cdef tuple URL_STARTS = ("http://", "https://", "www.")

cdef enum:
    MAX_SHAPE = 6


cpdef str plain(str text):
    """One form for every way of typesetting the same word. Keeps the case."""
    if not text.isascii():
        text = normalize("NFKC", text.translate(PLAIN_FORMS)) or text
        if _is_emoji(text[0]):
            # Treebanks have emoticons far more often than emoji, and use them alike.
            return ":)"
    return WHOLE_WORDS.get(text, text)


cdef bint _is_emoji(Py_UCS4 char):
    if 0x1F000 <= char <= 0x1FAFF:
        return True
    return (0x2600 <= char <= 0x27BF or char == 0x2B50) and category(char) == "So"


cpdef str word_key(str plain_text):
    """The vocabulary entry: lower case, with one digit and one URL standing for all."""
    cdef str key = plain_text.lower()
    if key.isalpha():
        return key
    return "http://" if key.startswith(URL_STARTS) else key.translate(ZEROED_DIGITS)


cpdef str shape_key(str plain_text):
    """Character classes, with runs cut to two: "McDonald's" gives "#XxXxx'"."""
    cdef list shape = ["#"]
    cdef Py_UCS4 char, last = 0, before_last = 0
    for char in plain_text:
        if Py_UNICODE_ISLOWER(char):
            char = "x"
        elif Py_UNICODE_ISUPPER(char):
            char = "X"
        elif Py_UNICODE_ISDIGIT(char):
            char = "d"
        elif Py_UNICODE_ISALPHA(char) or (char > 127 and category(char)[0] == "M"):
            char = "a"
        if char != last or char != before_last:
            shape.append(char)
            if len(shape) > MAX_SHAPE:
                break
        before_last, last = last, char
    return "".join(shape)


cpdef list affix_keys(str key):
    """The prefixes of 1 and 3 letters and the suffixes of 1 to 4; "" if the word is shorter."""
    cdef Py_ssize_t length = len(key)
    return [
        "<" + key[:1],
        "<" + key[:3] if length >= 3 else "",
        ">" + key[length - 1:] if length else "",
        ">" + key[length - 2:] if length >= 2 else "",
        ">" + key[length - 3:] if length >= 3 else "",
        ">" + key[length - 4:] if length >= 4 else "",
    ]


def affix_table(tuple keys not None, dict affix_rows not None):
    """The rows of each key's affixes, or 0."""
    table = numpy.empty((len(keys), len(affix_keys(""))), "intc")
    cdef int[:, ::1] rows = table
    cdef Py_ssize_t word, column
    for word in range(len(keys)):
        for column, affix in enumerate(affix_keys(keys[word])):
            rows[word, column] = affix_rows.get(affix, 0)
    return table


cdef int spell(int32_t* features, str text, dict word_rows, dict affix_rows) except -1:
    cdef int column
    text = plain(text)
    cdef str key = word_key(text)
    features[WORD] = word_rows.get(key, 0)
    features[SHAPE] = affix_rows.get(shape_key(text), 0)
    for column, affix in enumerate(affix_keys(key)):
        features[FIRST_AFFIX + column] = affix_rows.get(affix, 0)
    return 0


def spelling_features(str text not None, dict word_rows not None, dict affix_rows not None):
    """One word's row of `Words.features`."""
    cdef int32_t[N_FEATURES] features
    spell(features, text, word_rows, affix_rows)
    return features
