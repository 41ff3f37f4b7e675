# Choosing a word's lemma among the edits and letter cases that its keys allow.
from libc.stdint cimport INT32_MIN, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from ..text.characters cimport LOWER, N_CASINGS, TITLE, UNCHANGED, UPPER
from .forms cimport (
    BY_UPOS, CASELESS, EXACT, LONGEST_SUFFIX, MAX_FORM, N_LEVELS, SHAPE, Form, hash_bytes, key_of,
    set_keys, starts_character,
)
from .tables cimport Table, count_of, find, find_first, first_of, prefetch_slots


cdef enum:
    MAX_LEMMA = 4 * MAX_FORM
    MAX_CANDIDATES = 15
    # In characters, the least that a verb's prefix and the rest of it may have.
    MIN_PREFIX = 2
    MIN_BASE = 4

# The parts of an edit, as in model.py.
cdef enum:
    OLD_PREFIX, NEW_PREFIX, OLD_SUFFIX, NEW_SUFFIX, N_PARTS


cdef struct Lemmatizer:
    Table edits, casings, known
    # Part p of edit e lies from offsets[N_PARTS * e + p] to the next offset.
    const uint8_t* parts
    const int32_t* offsets
    bint keeps_known_forms
    int prefixed_upos  # that of verbs, or -1 if no word is read as a prefix and a base


cdef inline int32_t choose_lemma(
    const Lemmatizer* model, const Form* form, int tag, int upos, uint8_t* lemma
) noexcept nogil:
    # Returns its size.
    cdef int32_t size = _by_edits(model, form, upos, lemma)
    if upos != model.prefixed_upos or size < MIN_PREFIX or _exists(model, lemma, size):
        return size
    # A listed word is right, and one that has lost its start, as "gesagt" does, has no prefix.
    if find_first(&model.edits, form.keys, SHAPE) or not _starts_alike(lemma, form):
        return size
    return _by_base(model, form, tag, upos, lemma) or size


cdef inline bint _starts_alike(const uint8_t* lemma, const Form* form) noexcept nogil:
    cdef int casing
    for casing in range(N_CASINGS):
        if form.sizes[casing] >= MIN_PREFIX and not memcmp(lemma, form.cased[casing], MIN_PREFIX):
            return True
    return False


cdef inline int32_t _by_base(
    const Lemmatizer* model, const Form* form, int tag, int upos, uint8_t* lemma
) noexcept nogil:
    # An unknown verb inflects as the longest known verb that it ends in: German "abgenommen" is
    # "ab" and "genommen". Returns 0, and leaves `lemma` alone, if there is none.
    cdef const uint8_t* word = form.cased[LOWER]
    cdef uint8_t[MAX_LEMMA] found
    cdef Form base
    cdef int32_t at, size, n_before = 0, n_left = 0
    cdef int casing
    for at in range(form.sizes[LOWER]):
        n_left += starts_character(word[at])
    for at in range(form.sizes[LOWER]):
        if not starts_character(word[at]):
            continue
        if n_before >= MIN_PREFIX and n_left >= MIN_BASE:
            for casing in range(N_CASINGS):
                base.sizes[casing] = form.sizes[LOWER] - at
                memcpy(base.cased[casing], word + at, base.sizes[casing])
            set_keys(&base, tag, upos)
            size = _by_edits(model, &base, upos, found)
            if find(&model.known, key_of(hash_bytes(found, size), BY_UPOS, upos)):
                memcpy(lemma, word, at)
                memcpy(lemma + at, found, size)
                return at + size
        n_before, n_left = n_before + 1, n_left - 1
    return 0


cdef inline int32_t _by_edits(
    const Lemmatizer* model, const Form* form, int upos, uint8_t* lemma
) noexcept nogil:
    cdef uint32_t edits = find_first(&model.edits, form.keys, SHAPE)
    cdef bint is_guess = not edits
    if is_guess:
        edits = find_first(&model.edits, form.keys + LONGEST_SUFFIX, N_LEVELS - LONGEST_SUFFIX)
    cdef uint32_t casings = find(&model.casings, form.keys[EXACT])
    if not casings:
        casings = find(&model.casings, form.keys[SHAPE])
    cdef uint8_t[MAX_LEMMA] candidate
    cdef int32_t size, score, edit_score, best_size = form.sizes[UNCHANGED], best = INT32_MIN
    cdef int i, j, casing, best_casing = UNCHANGED
    cdef int32_t best_edit = 0
    cdef uint32_t edit
    cdef uint64_t hashed
    cdef uint64_t[MAX_CANDIDATES][2] keys
    # Sent for together, so that the waits for memory overlap.
    for i in range(count_of(edits) if count_of(edits) > 1 else 0):
        size = _edited(model, model.edits.classes[first_of(edits) + i], form, LOWER, candidate)
        hashed = hash_bytes(candidate, size)
        keys[i][0], keys[i][1] = key_of(hashed, CASELESS, 0), key_of(hashed, BY_UPOS, upos)
        prefetch_slots(&model.known, keys[i], 2)
    memcpy(lemma, form.cased[UNCHANGED], best_size)
    for i in range(count_of(edits)):
        edit = first_of(edits) + i
        edit_score = model.edits.scores[edit]
        if count_of(edits) > 1:
            edit_score += _bonus(&model.known, keys[i][0]) + _bonus(&model.known, keys[i][1])
        if edit_score + 127 * (count_of(casings) > 1) <= best:
            continue
        for j in range(max(count_of(casings), 1)):
            casing = model.casings.classes[first_of(casings) + j] if casings else UNCHANGED
            size = _edited(model, model.edits.classes[edit], form, casing, candidate)
            if not size:
                break
            score = edit_score + (model.casings.scores[first_of(casings) + j] if casings else 0)
            if count_of(casings) > 1:
                score += _bonus(&model.known, key_of(hash_bytes(candidate, size), EXACT, upos))
            if score > best:
                best, best_size = score, size
                best_edit, best_casing = model.edits.classes[edit], casing
                memcpy(lemma, candidate, size)
    # An adjective that is mistagged as a verb must not be given an infinitive.
    if best_edit and is_guess and model.keeps_known_forms:
        size = _edited(model, best_edit, form, LOWER, candidate)
        if not _exists(model, candidate, size):
            if _exists(model, form.cased[LOWER], form.sizes[LOWER]):
                return _edited(model, 0, form, best_casing, lemma)
    return best_size


cdef inline bint _exists(const Lemmatizer* model, const uint8_t* text, int32_t size) noexcept nogil:
    return find(&model.known, key_of(hash_bytes(text, size), CASELESS, 0))


cdef inline int _bonus(const Table* known, uint64_t key) noexcept nogil:
    cdef uint32_t found = find(known, key)
    return known.scores[first_of(found)] if found else 0


cdef inline int32_t _edited(
    const Lemmatizer* model, int32_t edit, const Form* form, int casing, uint8_t* out
) noexcept nogil:
    # The size of the result, or 0 if the edit doesn't fit the word.
    cdef const int32_t* at = model.offsets + N_PARTS * edit
    cdef const uint8_t* parts = model.parts
    cdef int32_t[N_PARTS] sizes
    cdef int32_t part, start = 0, end = form.sizes[LOWER]
    for part in range(N_PARTS):
        sizes[part] = at[part + 1] - at[part]
    if sizes[OLD_PREFIX] + sizes[OLD_SUFFIX] > end:
        return 0
    end -= sizes[OLD_SUFFIX]
    if memcmp(form.cased[LOWER], parts + at[OLD_PREFIX], sizes[OLD_PREFIX]):
        return 0
    if memcmp(form.cased[LOWER] + end, parts + at[OLD_SUFFIX], sizes[OLD_SUFFIX]):
        return 0
    # "INDUSTRIES" must not give "INDUSTRy".
    if sizes[NEW_SUFFIX] and (casing == UPPER or (casing == UNCHANGED and form.shape == UPPER)):
        casing = TITLE
    # A letter's size may depend on its case, so the stem is found by counting characters.
    cdef const uint8_t* word = form.cased[casing]
    end = form.sizes[casing]
    for part in range(at[OLD_PREFIX], at[OLD_PREFIX + 1]):
        if starts_character(parts[part]) and start < end:
            start += 1
            while start < end and not starts_character(word[start]):
                start += 1
    for part in range(at[OLD_SUFFIX], at[OLD_SUFFIX + 1]):
        if starts_character(parts[part]) and start < end:
            end -= 1
            while start < end and not starts_character(word[end]):
                end -= 1
    memcpy(out, parts + at[NEW_PREFIX], sizes[NEW_PREFIX])
    memcpy(out + sizes[NEW_PREFIX], word + start, end - start)
    memcpy(out + sizes[NEW_PREFIX] + end - start, parts + at[NEW_SUFFIX], sizes[NEW_SUFFIX])
    return sizes[NEW_PREFIX] + end - start + sizes[NEW_SUFFIX]
