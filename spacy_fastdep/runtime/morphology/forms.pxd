# A word in each letter case, and the keys that it is looked up by. Saved models depend on the keys.
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from ..text.characters cimport LOWER, N_CASINGS, TITLE, UNCHANGED, UPPER
from ..text.entries cimport mixed


cdef enum:
    # In bytes. A longer word is its own lemma.
    MAX_FORM = 128
    MAX_SUFFIX = 6  # in characters

# The levels of keys, from the most particular. The last is the empty suffix: the tag alone.
cdef enum:
    EXACT, CASELESS, BY_UPOS, SHAPE, LONGEST_SUFFIX
    N_LEVELS = LONGEST_SUFFIX + MAX_SUFFIX + 1


cdef struct Form:
    uint8_t[N_CASINGS][MAX_FORM] cased
    int32_t[N_CASINGS] sizes
    int shape  # the first of LOWER, TITLE and UPPER that it is in, or else UNCHANGED
    uint64_t[N_LEVELS] keys  # 0 for a suffix that is longer than the word


cdef inline bint is_plain_ascii(const uint8_t* word, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        if not 32 < word[i] < 127:
            return False
    return True


cdef inline void case_ascii(Form* form, const uint8_t* word, int32_t size) noexcept nogil:
    cdef int i
    for i in range(size):
        form.cased[LOWER][i] = form.cased[TITLE][i] = word[i] + 32 * (b"A" <= word[i] <= b"Z")
        form.cased[UPPER][i] = word[i] - 32 * (b"a" <= word[i] <= b"z")
    form.cased[TITLE][0] = form.cased[UPPER][0]
    memcpy(form.cased[UNCHANGED], word, size)
    for i in range(N_CASINGS):
        form.sizes[i] = size


cdef inline bint same_spelling(const Form* form, int casing, int other) noexcept nogil:
    cdef int32_t size = form.sizes[casing]
    return size == form.sizes[other] and not memcmp(form.cased[casing], form.cased[other], size)


cdef inline bint starts_character(uint8_t byte) noexcept nogil:
    return byte & 0xC0 != 0x80


cdef inline uint64_t hash_byte(uint64_t hashed, uint8_t byte) noexcept nogil:
    return (hashed + byte + 1) * 0x100000001B3ULL


cdef inline uint64_t hash_bytes(const uint8_t* data, Py_ssize_t size) noexcept nogil:
    # From the end, so that one pass hashes every suffix.
    cdef uint64_t hashed = 0
    while size:
        size -= 1
        hashed = hash_byte(hashed, data[size])
    return hashed


cdef inline uint64_t key_of(uint64_t hashed, int level, int tag) noexcept nogil:
    return mixed(mixed(hashed) + (<uint64_t>tag << 8 | level)) | 1


cdef inline void set_keys(Form* form, int tag, int upos) noexcept nogil:
    cdef uint64_t hashed = 0
    cdef int at, casing, level = N_LEVELS - 1
    form.shape = UNCHANGED
    for casing in range(UPPER, -1, -1):
        if casing != UNCHANGED and same_spelling(form, casing, UNCHANGED):
            form.shape = casing
    form.keys[level] = key_of(0, level, tag)
    for at in range(form.sizes[LOWER] - 1, -1, -1):
        hashed = hash_byte(hashed, form.cased[LOWER][at])
        if level > LONGEST_SUFFIX and starts_character(form.cased[LOWER][at]):
            level -= 1
            form.keys[level] = key_of(hashed, level, tag)
    for at in range(LONGEST_SUFFIX, level):
        form.keys[at] = 0
    form.keys[EXACT] = key_of(hash_bytes(form.cased[UNCHANGED], form.sizes[UNCHANGED]), EXACT, tag)
    form.keys[CASELESS] = key_of(hashed, CASELESS, tag)
    form.keys[BY_UPOS] = key_of(hashed, BY_UPOS, upos)
    form.keys[SHAPE] = key_of(form.shape, SHAPE, tag)
