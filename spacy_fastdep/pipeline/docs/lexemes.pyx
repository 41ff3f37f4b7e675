"""New lexemes with the attributes that spaCy would give them, at a fraction of the cost.

spaCy calls some twenty Python functions for each. For a word of letters and digits, this computes
what its stock functions would give, and calls only those that a language or a user has replaced.
"""
from cpython.dict cimport PyDict_Contains
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint64_t
from murmurhash.mrmr cimport hash64
from preshed.maps cimport map_get
from spacy.attrs cimport (
    IS_ALPHA, IS_ASCII, IS_DIGIT, IS_LOWER, IS_STOP, IS_TITLE, IS_UPPER, LIKE_NUM
)
from spacy.lexeme cimport OOV_RANK, Lexeme
from spacy.structs cimport LexemeC
from spacy.vocab cimport Vocab

from functools import partial

from spacy import attrs
from spacy.lang import lex_attrs
from spacy.lang.en import lex_attrs as english
from spacy.lookups import Table
from spacy.symbols import IDS as SYMBOLS
from spacy.util import add_lookups

cdef extern from "Python.h":
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL

cdef enum:
    LONG_WORD = 100  # from this length, spaCy gives all words one shape
    LONGEST_RUN = 4  # of one character in a shape

cdef dict STOCK = lex_attrs.LEX_ATTRS, SYMBOL_KEYS = SYMBOLS
_STRINGS = {attrs.LOWER, attrs.PREFIX, attrs.SUFFIX, attrs.SHAPE}
# The stock function of each is false for every word of letters and digits, or is copied below.
_FLAGS = {
    getattr(attrs, name)
    for name in (
        "IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_TITLE IS_UPPER IS_SPACE IS_PUNCT IS_BRACKET "
        "IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT IS_CURRENCY LIKE_EMAIL LIKE_URL"
    ).split()
}
# The words of letters that English's `like_num` accepts. It searches lists of them, slowly.
_ENGLISH_NUMBERS = {
    word for value in vars(english).values() if isinstance(value, list) for word in value
    if english.like_num(word)
}
_LOOK_UP = add_lookups(str.lower).func


cdef class LexemeMaker:
    def __init__(self, Vocab vocab not None):
        self.vocab = vocab

    cdef int follow_getters(self) except -1:
        """Call this before each Doc, as `add_flag` and loading a Vocab change the getters."""
        getters = self.vocab.lex_attr_getters or {}
        if getters == self.getters:
            return 0
        stock = {attribute for attribute in getters if getters[attribute] is STOCK.get(attribute)}
        known = stock & _FLAGS
        stop_words = _keyword(getters.get(attrs.IS_STOP), lex_attrs.is_stop, "stops")
        language = _keyword(getters.get(attrs.LANG), lex_attrs.get_lang, "lang")
        norm_tables = _tables_over_lower(getters.get(attrs.NORM))
        known |= set() if stop_words is None else {attrs.IS_STOP}
        self.number_words = None
        if getters.get(attrs.LIKE_NUM) is english.like_num:
            self.number_words = _ENGLISH_NUMBERS
            known.add(attrs.LIKE_NUM)
        self.stock_flags = sum([1 << flag for flag in known])
        self.has_stock_strings = stock >= _STRINGS
        known |= _STRINGS if self.has_stock_strings else set()
        known |= set() if language is None else {attrs.LANG}
        known |= set() if norm_tables is None else {attrs.NORM}
        self.stop_words, self.language, self.norm_tables = stop_words, language, norm_tables
        self.other_getters = [pair for pair in getters.items() if pair[0] not in known]
        self.getters = dict(getters)
        return 0

    cdef const LexemeC* get(self, const char* data, Py_ssize_t size, uint64_t key) except NULL:
        """`key` is the hash of the UTF-8, which the Vocab has been found not to hold."""
        cdef Vocab vocab = self.vocab
        cdef str text = data[:size].decode("utf-8", "surrogatepass")
        if len(text) >= LONG_WORD or text in SYMBOL_KEYS or not text.isalnum():
            return vocab.get(vocab.mem, text)
        cdef LexemeC* lexeme = <LexemeC*>vocab.mem.alloc(1, sizeof(LexemeC))
        lexeme.orth, lexeme.length, lexeme.id = self._intern(text), len(text), OOV_RANK
        if rows := getattr(vocab._vectors, "key2row", None):
            lexeme.id = rows.get(key, OOV_RANK)
        self._set_stock_attributes(lexeme, text)
        for attribute, getter in self.other_getters:
            if (value := getter(text)) is not None:
                value = self._intern(str(value)) if isinstance(value, str) else value
                Lexeme.set_struct_attr(lexeme, attribute, value)
        # Another thread may have added it during the calls above.
        if vocab._by_orth.get(key) == NULL:
            vocab._add_lex_to_vocab(key, lexeme, vocab.mem is not vocab._non_temp_mem)
        return <const LexemeC*>vocab._by_orth.get(key)

    cdef int _set_stock_attributes(self, LexemeC* lexeme, str text) except -1:
        cdef str lower = text.lower()
        cdef uint64_t flags = (
            _flag(IS_ALPHA, text.isalpha())
            | _flag(IS_ASCII, text.isascii())
            | _flag(IS_DIGIT, text.isdigit())
            | _flag(IS_LOWER, text.islower())
            | _flag(IS_TITLE, text.istitle())
            | _flag(IS_UPPER, text.isupper())
            | _flag(IS_STOP, self.stop_words is not None and lower in self.stop_words)
        )
        if self.number_words is not None:
            is_number = lower in self.number_words if text.isalpha() else english.like_num(text)
            flags |= _flag(LIKE_NUM, is_number)
        lexeme.flags = flags & self.stock_flags
        if self.has_stock_strings:
            lexeme.lower = lexeme.orth if lower == text else self._intern(lower)
            lexeme.prefix = self._intern(text[:1])
            lexeme.suffix = self._intern(text[max(len(text) - 3, 0):])
            lexeme.shape = self._intern(_shape(text))
        if self.language is not None:
            lexeme.lang = self._intern(self.language)
        if self.norm_tables is not None:
            for table in self.norm_tables:
                if _holds(table, text, lexeme.orth):
                    norm = table[text]
                    lexeme.norm = self._intern(norm) if isinstance(norm, str) else norm or 0
                    break
            else:
                lexeme.norm = lexeme.lower or self._intern(lower)
        return 0

    cdef uint64_t _intern(self, str text) except? 0:
        """As `StringStore.add`."""
        if (symbol := SYMBOL_KEYS.get(text)) is not None:
            return symbol
        cdef Py_ssize_t size
        cdef char* data = <char*>PyUnicode_AsUTF8AndSize(text, &size)
        cdef uint64_t key = hash64(data, size, 1)
        if map_get(self.vocab.strings._map.c_map, key) == NULL:
            self.vocab.strings._intern_utf8(data, size, &key, True)
        return key


cdef inline bint _holds(table, str text, uint64_t key) except -1:
    # A Table is a dict by key, whose own test is slow Python.
    return PyDict_Contains(table, key) if type(table) is Table else text in table


cdef inline uint64_t _flag(int bit, bint value) noexcept:
    return <uint64_t>value << bit


cdef str _shape(str text):
    cdef Py_UCS4 shape[LONG_WORD]
    cdef Py_UCS4 character, kind, last = 0
    cdef int length = 0, run = 0
    for character in text:
        if character.isalpha():
            kind = "X" if character.isupper() else "x"
        else:
            kind = "d" if character.isdigit() else character
        run, last = run + 1 if kind == last else 1, kind
        if run <= LONGEST_RUN:
            shape[length] = kind
            length += 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, shape, length)


def _keyword(getter, function, name):
    """What `getter` binds to `name`, if it is `function` with that bound."""
    is_bound = type(getter) is partial and getter.func is function and not getter.args
    return getter.keywords.get(name) if is_bound else None


def _tables_over_lower(getter):
    """The tables that `getter` looks in, in order, if it lower-cases any other word."""
    tables = []
    while type(getter) is partial and getter.func is _LOOK_UP:
        getter, own = getter.args
        tables += own
    return tables if getter is lex_attrs.lower else None
