"""A word's spelling as the model sees it. Saved models depend on every rule here."""
cimport cython
from cpython.unicode cimport (
    Py_UNICODE_ISALPHA,
    Py_UNICODE_ISDIGIT,
    Py_UNICODE_ISLOWER,
    Py_UNICODE_ISUPPER,
)
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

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

cdef extern from "Python.h":
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL

cdef enum:
    # The longest word that is spelled without Python's strings.
    MAX_SIMPLE = 256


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


cpdef str shape_key(str plain_text, bint by_script=True):
    """Character classes, with runs cut to two: "McDonald's" gives "#XxXxx'".

    `by_script` tells Han characters and the two kinds of kana from other letters that have no case.
    """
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
            char = _script(char) if by_script else "a"
        if char != last or char != before_last:
            shape.append(char)
            if len(shape) > MAX_SHAPE:
                break
        before_last, last = last, char
    return "".join(shape)


cdef Py_UCS4 _script(Py_UCS4 letter) noexcept:
    if 0x3041 <= letter <= 0x30FF:
        return "h" if letter < 0x30A0 else "k"
    if 0x3400 <= letter <= 0x9FFF or letter == 0x3005 or 0x20000 <= letter <= 0x323AF:
        return "c"
    return "a"


cpdef list affix_keys(str key, bint by_script=True):
    """The prefixes of 1 and 3 letters and the suffixes of 1 to 4; "" if the word is shorter.

    A Hangul syllable is up to three letters in one character, and its last may be a whole ending.
    So with `by_script`, the longest two give way to two syllables and to that last letter.
    """
    cdef Py_ssize_t length = len(key)
    cdef list keys = [
        "<" + key[:1],
        "<" + key[:3] if length >= 3 else "",
        ">" + key[length - 1:] if length else "",
        ">" + key[length - 2:] if length >= 2 else "",
        ">" + key[length - 3:] if length >= 3 else "",
        ">" + key[length - 4:] if length >= 4 else "",
    ]
    if by_script and length and "가" <= key[length - 1] <= "힣":
        keys[1] = "{" + key[:2] if length >= 2 else ""
        keys[5] = "}" + normalize("NFD", key[length - 1])[-1]
    return keys


@cython.final
cdef class Speller:
    """Gives a word its row of `Words.features`.

    Most new words are ASCII. For those, `spell_utf8` follows the rules above in C, several times
    as fast. A key `by_script` that the model lacks gives way to the plain one, which is all that
    some saved models have.
    """

    def __cinit__(self, dict word_rows not None, dict affix_rows not None):
        self.word_rows, self.affix_rows = word_rows, affix_rows
        bits = (len(affix_rows) * 3 // 2 + 1).bit_length()
        self.keys, self.rows = numpy.zeros(1 << bits, "uint64"), numpy.zeros(1 << bits, "int32")
        self.shift = 64 - bits
        cdef bytes data
        cdef uint64_t key
        for affix, row in affix_rows.items():
            if 0 < len(affix) < 8 and affix.isascii() and affix[0] in "<>#":
                data = affix.encode()
                key = _packed(data[0], <const uint8_t*>data + 1, len(data) - 1)
                self.keys[self._slot(key)], self.rows[self._slot(key)] = key, row

    def features(self, str text not None):
        cdef int32_t[N_FEATURES] features
        self.spell(features, text)
        return features

    def affix_table(self, tuple keys not None):
        """The rows of each key's affixes, or 0."""
        table = numpy.empty((len(keys), N_FEATURES - FIRST_AFFIX), "int32")
        cdef int32_t[:, ::1] rows = table
        cdef Py_ssize_t word, size
        cdef const char* data
        for word in range(len(keys)):
            if keys[word] and keys[word].isascii():
                data = PyUnicode_AsUTF8AndSize(keys[word], &size)
                self._set_affixes(&rows[word, 0], <const uint8_t*>data, size)
                continue
            self._look_up_affixes(&rows[word, 0], keys[word])
        return table

    cdef int spell(self, int32_t* features, str text) except -1:
        cdef Py_ssize_t size
        cdef const uint8_t* data
        if text.isascii():
            data = <const uint8_t*>PyUnicode_AsUTF8AndSize(text, &size)
            if _is_simple(data, size):
                return self.spell_utf8(features, data, size)
        text = plain(text)
        cdef str key = word_key(text)
        features[WORD] = self.word_rows.get(key, 0)
        features[SHAPE] = (
            self.affix_rows.get(shape_key(text)) or self.affix_rows.get(shape_key(text, False), 0)
        )
        return self._look_up_affixes(features + <int>FIRST_AFFIX, key)

    cdef int _look_up_affixes(self, int32_t* rows, str key) except -1:
        cdef int column
        for column, affix in enumerate(affix_keys(key)):
            if affix not in self.affix_rows and affix.startswith(("{", "}")):
                affix = affix_keys(key, False)[column]
            rows[column] = self.affix_rows.get(affix, 0)
        return 0

    cdef int spell_utf8(self, int32_t* features, const uint8_t* word, Py_ssize_t size) except -1:
        if not _is_simple(word, size):
            return self.spell(features, word[:size].decode())
        cdef uint8_t[MAX_SIMPLE] key
        cdef uint8_t[MAX_SHAPE] shape
        cdef uint8_t kind, last = 0, before_last = 0
        cdef Py_ssize_t i, n_kinds = 0
        for i in range(size):
            key[i] = kind = word[i]
            if c"a" <= kind <= c"z":
                kind = c"x"
            elif c"A" <= kind <= c"Z":
                key[i], kind = kind | 32, c"X"
            elif c"0" <= kind <= c"9":
                key[i], kind = c"0", c"d"
            if n_kinds < MAX_SHAPE and (kind != last or kind != before_last):
                shape[n_kinds] = kind
                n_kinds += 1
            before_last, last = last, kind
        features[SHAPE] = self.rows[self._slot(_packed(c"#", shape, n_kinds))]
        cdef str text = (<char*>key)[:size].decode("ascii")
        if (key[0] == c"h" or key[0] == c"w") and text.startswith(URL_STARTS):
            text, size = "http://", 7
            memcpy(key, b"http://", 7)
        self._set_affixes(features + <int>FIRST_AFFIX, key, size)
        features[WORD] = self.word_rows.get(text, 0)
        return 0

    cdef void _set_affixes(self, int32_t* rows, const uint8_t* key, Py_ssize_t size) noexcept:
        cdef Py_ssize_t length
        rows[0] = self.rows[self._slot(_packed(c"<", key, 1))]
        rows[1] = self.rows[self._slot(_packed(c"<", key, 3))] if size >= 3 else 0
        for length in range(1, 5):
            rows[1 + length] = 0
            if size >= length:
                rows[1 + length] = self.rows[self._slot(_packed(c">", key + size - length, length))]

    cdef Py_ssize_t _slot(self, uint64_t key) noexcept:
        # That of the key, or else an empty one, whose row is 0.
        cdef Py_ssize_t slot = (key * 0x9E3779B97F4A7C15ULL) >> self.shift
        while self.keys[slot] and self.keys[slot] != key:
            slot = (slot + 1) & (self.keys.shape[0] - 1)
        return slot


cdef inline bint _is_simple(const uint8_t* word, Py_ssize_t size) noexcept:
    # ASCII that `plain` leaves alone.
    cdef Py_ssize_t i
    if not 0 < size <= MAX_SIMPLE or (size <= 2 and word[0] in b"`'"):
        return False
    for i in range(size):
        if word[i] >= 128:
            return False
    return True


cdef inline uint64_t _packed(uint8_t mark, const uint8_t* data, Py_ssize_t size) noexcept:
    cdef uint64_t key = mark
    cdef Py_ssize_t i
    for i in range(size):
        key = key << 8 | data[i]
    return key
