"""Finding, and mending, the tags and labels that break a scheme's rules. No head is changed."""
from libc.stdint cimport int32_t, uint8_t, uint16_t

import numpy

# As in parser/repairs.py: the kinds of fault, and the bits that describe a label.
cdef enum:
    MISMATCHED, BACKWARD, REPEATED

cdef enum:
    SUBJECT = 1
    OBJECT = 2
    EXCUSES_HEAD = 4
    LATER_NOUN_OBJECT = 8  # only of a head


def mend(
    const int32_t[::1] heads not None,
    uint16_t[::1] tags not None,
    uint16_t[::1] labels not None,
    const uint16_t[:, :, :, ::1] fixes not None,
    const uint8_t[::1] bits not None,
    const uint8_t[::1] is_pronoun not None,
):
    """In place. A word whose tag t and label l have fault f takes the pair fixes[f, t, l].

    Of several subjects or objects, the nearest is kept, and one before its head comes first.
    But a pronoun gives way to any other object that follows the head. Returns each word's
    faults, as bits.
    """
    cdef Py_ssize_t word, n_words = heads.shape[0]
    cdef Py_ssize_t n_tags = fixes.shape[1], n_labels = fixes.shape[2]
    if (len(tags), len(labels), len(bits), len(is_pronoun)) != (n_words, n_words, n_labels, n_tags):
        raise ValueError("the arrays do not fit the words")
    all_seen, all_faults = numpy.zeros((2, n_words), "uint8")
    # The bits of each word's children, of those that have been met.
    cdef uint8_t[::1] seen = all_seen, faults = all_faults
    cdef int32_t head
    for word in range(n_words - 1, -1, -1):
        head = heads[word]
        if not (0 <= head < n_words and tags[word] < n_tags and labels[word] < n_labels):
            raise ValueError("the parse does not fit the rules")
        if not seen[word] & EXCUSES_HEAD:
            faults[word] = _fix(fixes, MISMATCHED, &tags[word], &labels[word])
        if head > word:
            faults[word] |= _fix(fixes, BACKWARD, &tags[word], &labels[word])
            if _is_repeated(bits[labels[word]], is_pronoun[tags[word]], seen[head]):
                faults[word] |= _fix(fixes, REPEATED, &tags[word], &labels[word])
            seen[head] |= bits[labels[word]]
        else:
            seen[head] |= bits[labels[word]] & EXCUSES_HEAD
            if bits[labels[word]] & OBJECT and not is_pronoun[tags[word]]:
                seen[head] |= LATER_NOUN_OBJECT
    for word in range(n_words):
        head = heads[word]
        if bits[labels[word]] & (SUBJECT | OBJECT) and head < word:
            if _is_repeated(bits[labels[word]], is_pronoun[tags[word]], seen[head]):
                faults[word] |= _fix(fixes, REPEATED, &tags[word], &labels[word])
            seen[head] |= bits[labels[word]]
    return all_faults


cdef inline bint _is_repeated(uint8_t own, bint is_pronoun, uint8_t seen) noexcept:
    if own & OBJECT and is_pronoun and seen & LATER_NOUN_OBJECT:
        return True
    return own & seen & (SUBJECT | OBJECT) != 0


cdef inline uint8_t _fix(
    const uint16_t[:, :, :, ::1] fixes, int fault, uint16_t* tag, uint16_t* label
) noexcept:
    cdef const uint16_t* fixed = &fixes[fault, tag[0], label[0], 0]
    cdef bint changes = (fixed[0] != tag[0]) | (fixed[1] != label[0])
    tag[0], label[0] = fixed[0], fixed[1]
    return changes << fault
