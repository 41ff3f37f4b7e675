"""A word's lemma and the candidates for its features, worked out once for each type and tag."""
cimport cython
from libc.stdint cimport uintptr_t
from libc.string cimport memcmp, memcpy

from ...formats.byte_sink cimport Sink, append, size_of
from ...formats.whitespace cimport skip_space, space_size
from ..text.characters cimport N_CASINGS, UNCHANGED, put_cased
from ..text.compiler cimport fd_load, fd_prefetch, fd_swap
from ..text.entries cimport SLACK, allocate, mixed
from ..text.workspace cimport borrow
from .forms cimport (
    CASELESS, LONGEST_SUFFIX, MAX_FORM, N_LEVELS, Form, case_ascii, hash_bytes, is_plain_ascii,
    key_of, set_keys,
)
from .lemmas cimport MAX_LEMMA, choose_lemma
from .tables cimport find, find_first, first_of, indexed, prefetch_slots

from itertools import chain

import numpy

from ...annotations import PackedStrings
from ..text.normalizer import normalized as normal_text

cdef enum:
    # How many words ahead a type is sent for. Its first reading is sent for halfway.
    LEAD = 16


def normalized(str form not None):
    """One spelling for the usual ways of typing a word. A lemma is made from this."""
    cdef bytes data = (normal_text(form) or form).encode()
    cdef Workspace space = borrow()
    cdef Sink* sink
    with space:
        sink = space.sink()
        _put_normalized(sink, data, <const uint8_t*>data + len(data))
        return sink.start[:size_of(sink)].decode()


def form_keys(list forms not None, tags, upos):
    """The keys of normalised words at each level, and 0 where they have none."""
    all_keys = numpy.zeros((len(forms), N_LEVELS), "uint64")
    cdef uint64_t[:, ::1] keys = all_keys
    cdef Form form
    cdef Py_ssize_t row
    cdef bytes data
    cdef Workspace space = borrow()
    with space:
        for row, (text, tag, own_upos) in enumerate(zip(forms, tags, upos)):
            data = text.encode()
            if _case_text(&form, data, len(data), space):
                set_keys(&form, tag, own_upos)
                memcpy(&keys[row, 0], form.keys, sizeof(form.keys))
    return all_keys


def known_key(str lemma not None, int level, int upos):
    """In the table of known lemmas: CASELESS and BY_UPOS vouch for an edit, EXACT for a casing."""
    cdef bytes data = lemma.encode()
    return key_of(hash_bytes(data, len(data)), level, 0 if level == CASELESS else upos)


@cython.final
cdef class Readings:
    """Threads may share one. It keeps its results in a lexicon that no other model may use.

    Row t of `tag_ids` holds, for the network's tag t, the model's own ids of the tag and its UPOS.
    """

    def __init__(self, model, tag_ids):
        parts = PackedStrings.of(chain.from_iterable(model.edits))
        cdef const int32_t[::1] offsets = parts.offsets
        self.kept, self.tag_ids = [parts, offsets], tag_ids
        self.features = indexed(model.tables["features"], self.kept)
        self.lemmatizer = Lemmatizer(
            indexed(model.tables["edits"], self.kept),
            indexed(model.tables["casings"], self.kept),
            indexed(model.tables["known"], self.kept),
            <bytes>parts.data,
            &offsets[0],
            model.keeps_known_forms,
            model.upos.index("VERB") if model.splits_verbs and "VERB" in model.upos else -1,
        )

    def of_forms(self, forms, all_tags):
        """For training: the lemma and the reading of each word of a `Column`."""
        cdef Lexicon lexicon = Lexicon()
        cdef const uintptr_t[::1] types = lexicon.of_strings(forms.values).addresses[forms.codes]
        cdef const uint16_t[::1] tags = numpy.asarray(all_tags, "uint16")
        cdef int32_t word, count = types.shape[0]
        if tags.shape[0] != count or numpy.max(tags, initial=0) >= max(len(self.tag_ids), 1):
            raise ValueError("the tags do not fit the words or the model")
        all_readings = numpy.empty((count, 3), "int32")
        cdef int32_t[:, ::1] readings = all_readings
        cdef const Lemma** lemmas
        cdef Workspace space = borrow()
        with space:
            lemmas = <const Lemma**>space.take(count * sizeof(Lemma*))
            self.look_up(
                <Reading*>&readings[0, 0], lemmas, <const Type**>&types[0], &tags[0], count,
                lexicon, space,
            )
            found = [
                text_of_lemma(lemmas[word])[:lemmas[word].size].decode() for word in range(count)
            ]
        return found, all_readings

    cdef int look_up(
        self, Reading* readings, const Lemma** lemmas, const Type** types, const uint16_t* tags,
        int32_t count, Lexicon lexicon, Workspace space,
    ) except -1 nogil:
        cdef const int32_t* ids
        cdef const uint64_t* link
        cdef const Listed* listed
        cdef int32_t word
        for word in range(count):
            fd_prefetch(&types[min(word + LEAD, count - 1)].readings)
            link = &types[min(word + LEAD // 2, count - 1)].readings
            fd_prefetch(<void*><uintptr_t>fd_load(link))
            ids, link = &self.tag_ids[tags[word], 0], &types[word].readings
            listed = <const Listed*><uintptr_t>fd_load(link)
            while listed and listed.tag != tags[word]:
                link = &listed.next
                listed = <const Listed*><uintptr_t>fd_load(link)
            if listed == NULL:
                listed = _new_reading(self, types[word], tags[word], ids, lexicon, space)
                # If another thread came first, this one serves once.
                fd_swap(<uint64_t*>link, 0, <uintptr_t>listed)
            readings[word], lemmas[word] = listed.reading, &listed.lemma
        return 0


cdef const Listed* _new_reading(
    Readings model, const Type* word, int tag, const int32_t* ids, Lexicon lexicon, Workspace space
) except NULL nogil:
    cdef Form form
    cdef uint8_t[MAX_LEMMA] edited
    cdef const uint8_t* lemma = word.text
    cdef int32_t size = word.size
    cdef bint is_short = size <= MAX_FORM
    cdef int n_taken = space.n_taken
    cdef Sink* sink
    if not size or not is_plain_ascii(lemma, size):
        sink = space.sink()
        _put_normalized(sink, lemma, lemma + size)
        lemma, size = sink.start, size_of(sink)
        is_short = _case_text(&form, lemma, size, space)
    elif is_short:
        case_ascii(&form, lemma, size)
    if not is_short:
        form.sizes = [0, 0, 0, 0]
    set_keys(&form, ids[0], ids[1])
    prefetch_slots(&model.lemmatizer.edits, form.keys, N_LEVELS)
    prefetch_slots(&model.features, form.keys, N_LEVELS)
    if is_short:
        lemma, size = edited, choose_lemma(&model.lemmatizer, &form, ids[0], ids[1], edited)
    cdef uint32_t candidates = find(&model.features, form.keys[CASELESS]) or find_first(
        &model.features, form.keys + LONGEST_SUFFIX, N_LEVELS - LONGEST_SUFFIX
    )
    # A short lemma is copied as SLACK bytes, none of which another thread may be writing.
    cdef size_t room = sizeof(Listed) + max(size, <int32_t>SLACK)
    cdef Listed* new = <Listed*>allocate(&lexicon.entries, &space.slab, room)
    new.next, new.tag, new.lemma.size = 0, tag, size
    new.reading = Reading(
        candidates,
        model.features.classes[first_of(candidates)] if candidates else 0,
        <uint32_t>(mixed(hash_bytes(lemma, size)) >> 32) * N_CASINGS + form.shape,
    )
    memcpy(text_of_lemma(&new.lemma), lemma, size)
    space.n_taken = n_taken
    return new


cdef int _put_normalized(Sink* sink, const uint8_t* at, const uint8_t* end) except -1 nogil:
    # With one space for each inner run of whitespace, and a straight apostrophe.
    at = skip_space(at, end)
    while at < end:
        if space_size(at):
            at = skip_space(at, end)
            append(sink, b" ", at < end)
        elif end - at >= 3 and not memcmp(at, b"\xe2\x80\x99", 3):
            at += 3
            append(sink, b"'", 1)
        else:
            append(sink, at, 1)
            at += 1
    return 0 if size_of(sink) else append(sink, b"_", 1)


cdef int _case_text(Form* form, const uint8_t* text, size_t size, Workspace space) except -1 nogil:
    # False if the word is too long.
    cdef Sink* sink = space.sink()
    cdef int casing
    cdef bint fits = size <= MAX_FORM
    for casing in range(N_CASINGS if fits else 0):
        sink.at = sink.start
        if casing == UNCHANGED:
            append(sink, text, size)
        else:
            put_cased(sink, text, text + size, casing)
        fits &= size_of(sink) <= MAX_FORM
        form.sizes[casing] = min(size_of(sink), <size_t>MAX_FORM)
        memcpy(form.cased[casing], sink.start, form.sizes[casing])
    space.n_taken -= 1
    return fits
