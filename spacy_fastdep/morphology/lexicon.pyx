"""A word's lemma and the candidates for its features, worked out once for each type and tag."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from ..formats.byte_sink cimport Sink, drain, put, reserve
from ..text.spelling cimport fd_prefetch
from ..text.spelling_cache cimport hash_word, mixed
from .forms cimport (
    CASELESS, LONGEST_SUFFIX, MAX_FORM, N_CASINGS, N_LEVELS, Form, case_ascii, case_text,
    hash_bytes, is_plain_ascii, key_of, set_keys,
)
from .lemmas cimport MAX_LEMMA, Lemmatizer, choose_lemma
from .readings cimport Reading
from .tables cimport Table, find, find_first, first_of, indexed, prefetch_slots

from itertools import chain
from unicodedata import normalize

import numpy

from ..annotations import Column, PackedStrings

cdef enum:
    CACHE_BITS = 17
    MAX_CACHED = 32  # bytes of a lemma
    # So many words are looked up together, so that their waits for memory overlap.
    BLOCK = 32


# One line of the CPU's cache.
cdef struct Entry:
    uint64_t key
    # The call that last met it, and its lemma's code in that call's column.
    uint32_t call
    int32_t code
    Reading reading
    int32_t size
    uint8_t[MAX_CACHED] lemma


# One call's results.
cdef struct Found:
    uint32_t call
    Reading* readings
    int32_t* codes
    int32_t* offsets
    int32_t n_lemmas
    Sink lemmas


cpdef str normalized(str form):
    """One spelling for the usual ways of typing a word. A lemma is made from this."""
    return normalize("NFC", " ".join(form.split()).replace("’", "'")) or "_"


def form_keys(list forms not None, tags, upos):
    """The keys of normalised words at each level, and 0 where they have none."""
    all_keys = numpy.zeros((len(forms), N_LEVELS), "uint64")
    cdef uint64_t[:, ::1] keys = all_keys
    cdef Form form
    cdef Py_ssize_t row
    for row, (text, tag, own_upos) in enumerate(zip(forms, tags, upos)):
        if case_text(&form, text):
            set_keys(&form, tag, own_upos)
            memcpy(&keys[row, 0], form.keys, sizeof(form.keys))
    return all_keys


def known_key(str lemma not None, int level, int upos):
    """In the table of known lemmas: CASELESS and BY_UPOS vouch for an edit, EXACT for a casing."""
    cdef bytes data = lemma.encode()
    return key_of(hash_bytes(data, len(data)), level, 0 if level == CASELESS else upos)


@cython.final
cdef class Lexicon:
    """Threads may share one: the GIL guards its cache, whose entries are written whole.

    Row t of `tag_ids` holds, for the network's tag t, the model's own ids of the tag and its UPOS.
    Each column of lemmas starts with `fixed_lemmas`.
    """

    cdef Lemmatizer lemmatizer
    cdef Table features
    cdef const int32_t[:, ::1] tag_ids
    cdef Entry* cache
    cdef uint32_t n_calls
    cdef list fixed_lemmas, kept

    def __init__(self, model, tag_ids, fixed_lemmas):
        parts = PackedStrings.of(chain.from_iterable(model.edits))
        cdef const int32_t[::1] offsets = parts.offsets
        cdef uint8_t[::1] memory = numpy.zeros((sizeof(Entry) << CACHE_BITS) + 64, "uint8")
        self.kept, self.tag_ids = [parts, offsets, memory], tag_ids
        self.fixed_lemmas = [lemma.encode() for lemma in fixed_lemmas]
        self.cache = <Entry*>(&memory[0] + (64 - <size_t>&memory[0] % 64))
        self.features = indexed(model.tables["features"], self.kept)
        self.lemmatizer = Lemmatizer(
            indexed(model.tables["edits"], self.kept),
            indexed(model.tables["casings"], self.kept),
            indexed(model.tables["known"], self.kept),
            <bytes>parts.data,
            &offsets[0],
        )

    def of_text(self, bytes data not None, spans, forms, tags):
        """The lemmas and readings of words that lie in `data`. `forms` is as in `Surface`."""
        return self._look_up(tags, data, spans, forms, None, None)

    def of_hashes(self, hashes, form_of, tags):
        """The same for words known by 64-bit hashes, which `form_of` turns into strings."""
        return self._look_up(tags, b"", None, None, hashes, form_of)

    cdef tuple _look_up(
        self,
        const int32_t[::1] tags,
        bytes data,
        const int32_t[:, ::1] spans,
        forms,
        const uint64_t[::1] hashes,
        form_of,
    ):
        cdef Py_ssize_t n_words = tags.shape[0], word, i, count
        cdef const int32_t[::1] form_codes = forms.codes if forms else None
        cdef bint is_text = spans is not None, has_forms = form_codes is not None
        cdef bint fits = n_words == (spans.shape[0] if is_text else hashes.shape[0])
        if not fits or (has_forms and form_codes.shape[0] != n_words):
            raise ValueError("the tags do not fit the words")
        cdef list spelled = [form.encode() for form in forms.values] if has_forms else []
        all_readings = numpy.empty((n_words + 1, 3), "int32")
        all_codes = numpy.empty(n_words + 1, "int32")
        all_offsets = numpy.empty(n_words + len(self.fixed_lemmas) + 1, "int32")
        cdef int32_t[:, ::1] readings = all_readings
        cdef int32_t[::1] codes = all_codes, offsets = all_offsets
        cdef Found found = Found(
            self._next_call(), <Reading*>&readings[0, 0], &codes[0], &offsets[0], 0,
            Sink(NULL, NULL, NULL),
        )
        cdef const uint8_t* text = data
        cdef Py_ssize_t block, size = len(data)
        cdef int32_t start, end
        cdef uint64_t[BLOCK] keys
        cdef uint64_t hashed
        cdef Entry* entry
        cdef bytes own
        offsets[0] = 0
        try:
            for own in self.fixed_lemmas:
                _add_lemma(&found, own, len(own))
            for block in range(0, n_words, BLOCK):
                count = min(n_words - block, <Py_ssize_t>BLOCK)
                for i in range(count):
                    word = block + i
                    if not 0 <= tags[word] < self.tag_ids.shape[0]:
                        raise ValueError("a tag is not the model's")
                    if not is_text:
                        hashed = hashes[word]
                    elif has_forms and form_codes[word]:
                        own = spelled[form_codes[word]]
                        hashed = hash_word(own, len(own), len(own)) + len(own)
                    else:
                        start, end = spans[word, 0], spans[word, 1]
                        if not 0 <= start < end <= size:
                            raise ValueError("a word lies outside the data")
                        hashed = hash_word(text + start, end - start, size - start) + end - start
                    keys[i] = mixed(hashed ^ <uint64_t>self.tag_ids[tags[word], 0] << 40) | 1
                    fd_prefetch(self.cache + (keys[i] >> (64 - CACHE_BITS)))
                for i in range(count):
                    word, entry = block + i, self.cache + (keys[i] >> (64 - CACHE_BITS))
                    if entry.key == keys[i]:
                        if entry.call != found.call:
                            entry.code = _add_lemma(&found, entry.lemma, entry.size)
                            entry.call = found.call
                        found.readings[word], found.codes[word] = entry.reading, entry.code
                    elif is_text and not (has_forms and form_codes[word]):
                        start, end = spans[word, 0], spans[word, 1]
                        self._meet(&found, word, text + start, end - start, tags[word], keys[i])
                    else:
                        if is_text:
                            own = spelled[form_codes[word]]
                        else:
                            own = (<str?>form_of(hashes[word])).encode()
                        self._meet(&found, word, own, len(own), tags[word], keys[i])
            lemmas = PackedStrings(drain(&found.lemmas), all_offsets[: found.n_lemmas + 1].copy())
        finally:
            free(found.lemmas.start)
        return Column(all_codes[:n_words], lemmas), all_readings[:n_words]

    cdef uint32_t _next_call(self) noexcept:
        cdef int i
        self.n_calls += 1
        if not self.n_calls:
            self.n_calls = 1
            for i in range(1 << CACHE_BITS):
                self.cache[i].call = 0
        return self.n_calls

    cdef int _meet(
        self, Found* found, Py_ssize_t word, const uint8_t* text, int32_t size, int tag,
        uint64_t key,
    ) except -1:
        cdef Form form
        cdef uint8_t[MAX_LEMMA] edited
        cdef const uint8_t* lemma = edited
        cdef bint is_short = 0 < size <= MAX_FORM
        cdef bytes whole
        if not size or not is_plain_ascii(text, size):
            spelling = normalized(PyUnicode_DecodeUTF8(<const char*>text, size, "replace"))
            is_short = len(spelling) <= MAX_FORM and case_text(&form, spelling)
            if not is_short:
                whole = spelling.encode()
                text, size = whole, len(whole)
        elif is_short:
            case_ascii(&form, text, size)
        if not is_short:
            form.sizes = [0, 0, 0, 0]
        set_keys(&form, self.tag_ids[tag, 0], self.tag_ids[tag, 1])
        prefetch_slots(&self.lemmatizer.edits, form.keys, N_LEVELS)
        prefetch_slots(&self.features, form.keys, N_LEVELS)
        if is_short:
            size = choose_lemma(&self.lemmatizer, &form, self.tag_ids[tag, 1], edited)
        else:
            lemma = text
        cdef uint32_t candidates = find(&self.features, form.keys[CASELESS]) or find_first(
            &self.features, form.keys + LONGEST_SUFFIX, N_LEVELS - LONGEST_SUFFIX
        )
        found.codes[word] = _add_lemma(found, lemma, size)
        found.readings[word] = Reading(
            candidates,
            self.features.classes[first_of(candidates)] if candidates else 0,
            <uint32_t>(mixed(hash_bytes(lemma, size)) >> 32) * N_CASINGS + form.shape,
        )
        cdef Entry* entry = self.cache + (key >> (64 - CACHE_BITS))
        if size <= MAX_CACHED:
            entry.key, entry.call, entry.code = key, found.call, found.codes[word]
            entry.reading, entry.size = found.readings[word], size
            memcpy(entry.lemma, lemma, size)
        return 0


cdef inline int32_t _add_lemma(Found* found, const uint8_t* lemma, Py_ssize_t size) except -1:
    if found.offsets[found.n_lemmas] + size > INT32_MAX:
        raise MemoryError("a batch's lemmas may hold at most 2 GB")
    reserve(&found.lemmas, size)
    put(&found.lemmas, lemma, size)
    found.n_lemmas += 1
    found.offsets[found.n_lemmas] = found.lemmas.at - found.lemmas.start
    return found.n_lemmas - 1
