"""Finding and repairing the tags and labels that break a scheme's rules. No head is changed."""
cimport cython
from libc.string cimport memset

import numpy

# As in parser/repairs.py: the kinds of fault, and the bits that describe a label.
cdef enum:
    MISMATCHED, BACKWARD, REPEATED

cdef enum:
    SUBJECT = 1
    OBJECT = 2
    EXCUSES_HEAD = 4
    LATER_NOUN_OBJECT = 8  # only of a head


@cython.final
cdef class RepairTable:
    """A word whose tag t and label l have fault f takes the pair fixes[f, t, l].

    Of several subjects or objects, the nearest is kept, and one before its head comes first.
    But a pronoun gives way to any other object that follows the head.
    """

    def __init__(self, fixes, bits, is_pronoun):
        self.fixes, self.bits, self.is_pronoun = fixes, bits, is_pronoun
        if fixes.shape != (3, len(is_pronoun), len(bits), 2):
            raise ValueError("the fixes do not fit the tags and labels")

    def repair(
        self, const int32_t[::1] heads not None, uint16_t[::1] tags not None,
        uint16_t[::1] labels not None,
    ):
        """In place. Returns each word's faults, as bits."""
        cdef int32_t word, count = heads.shape[0]
        if len(tags) != count or len(labels) != count:
            raise ValueError("the arrays do not fit the words")
        for word in range(count):
            if not (
                0 <= heads[word] < count
                and tags[word] < self.fixes.shape[1]
                and labels[word] < self.fixes.shape[2]
            ):
                raise ValueError("the parse does not fit the rules")
        all_seen, all_faults = numpy.empty((2, count), "uint8")
        cdef uint8_t[::1] seen = all_seen, faults = all_faults
        self.repair_run(&heads[0], &tags[0], &labels[0], count, &seen[0], &faults[0])
        return all_faults

    cdef void repair_run(
        self, const int32_t* heads, uint16_t* tags, uint16_t* labels, int32_t count,
        uint8_t* seen, uint8_t* faults,
    ) noexcept nogil:
        # `seen` is room for the bits of each word's children, of those that have been met.
        cdef const uint8_t* bits = &self.bits[0]
        cdef const uint8_t* is_pronoun = &self.is_pronoun[0]
        cdef int32_t word, head
        memset(seen, 0, count)
        for word in range(count - 1, -1, -1):
            head, faults[word] = heads[word], 0
            if not seen[word] & EXCUSES_HEAD:
                faults[word] = _fix(self, MISMATCHED, &tags[word], &labels[word])
            if head > word:
                faults[word] |= _fix(self, BACKWARD, &tags[word], &labels[word])
                if _is_repeated(bits[labels[word]], is_pronoun[tags[word]], seen[head]):
                    faults[word] |= _fix(self, REPEATED, &tags[word], &labels[word])
                seen[head] |= bits[labels[word]]
            else:
                seen[head] |= bits[labels[word]] & EXCUSES_HEAD
                if bits[labels[word]] & OBJECT and not is_pronoun[tags[word]]:
                    seen[head] |= LATER_NOUN_OBJECT
        for word in range(count):
            head = heads[word]
            if bits[labels[word]] & (SUBJECT | OBJECT) and head < word:
                if _is_repeated(bits[labels[word]], is_pronoun[tags[word]], seen[head]):
                    faults[word] |= _fix(self, REPEATED, &tags[word], &labels[word])
                seen[head] |= bits[labels[word]]


cdef inline bint _is_repeated(uint8_t own, bint is_pronoun, uint8_t seen) noexcept nogil:
    if own & OBJECT and is_pronoun and seen & LATER_NOUN_OBJECT:
        return True
    return own & seen & (SUBJECT | OBJECT) != 0


cdef inline uint8_t _fix(
    RepairTable table, int fault, uint16_t* tag, uint16_t* label
) noexcept nogil:
    cdef const uint16_t* fixed = &table.fixes[fault, tag[0], label[0], 0]
    cdef bint changes = (fixed[0] != tag[0]) | (fixed[1] != label[0])
    tag[0], label[0] = fixed[0], fixed[1]
    return changes << fault
