"""The shortest-stack oracle: attach each word as soon as it has all its dependents."""
from libc.stdint cimport int32_t

from . cimport state as st

from collections import namedtuple

import numpy

from .slots import slot_array

Derivation = namedtuple("Derivation", "slot_words actions top_words can_shift starts")


def derive(const int32_t[::1] heads, slots, lengths=None):
    """The decisions that build projective trees, whose roots are their own heads.

    `heads` count from the start of each sentence, and a sentence whose first is negative is passed
    over. Forced shifts are left out. For each decision this gives the word in each slot (-1 for
    none), the action, the top two words of the stack, whether a shift was possible, and the
    first word of its sentence.

    >>> derive(numpy.array([1, 1, 1], "int32"), THESIS_SLOTS).actions  # Otters eat fish
    array([1, 2], dtype=int32)
    """
    cdef int32_t n_words = heads.shape[0], start = 0, length, word, first, second, step = 0
    cdef int action, column
    cdef int32_t[:, ::1] slot_rows = slot_array(tuple(slots))
    cdef int32_t[:, ::1] items = numpy.empty((n_words + st.MAX_DEPTH, st.N_RELATIONS), "int32")
    cdef int32_t[::1] unattached = numpy.zeros(n_words, "int32")
    result = Derivation(
        numpy.empty((2 * n_words, len(slots)), "int32"),
        numpy.empty(2 * n_words, "int32"),
        numpy.empty((2 * n_words, 2), "int32"),
        numpy.empty(2 * n_words, "bool"),
        numpy.empty(2 * n_words, "int32"),
    )
    cdef int32_t[:, ::1] slot_words = result.slot_words, top_words = result.top_words
    cdef int32_t[::1] actions = result.actions, starts = result.starts
    cdef unsigned char[::1] can_shift = result.can_shift.view("uint8")
    cdef const int32_t* own
    cdef st.State state

    for length in [n_words] if lengths is None else lengths:
        if not 0 <= length <= n_words - start:
            raise ValueError("the lengths do not fit the heads")
        own, start = &heads[start], start + length
        if not length or (lengths is not None and own[0] < 0):
            continue
        for word in range(length):
            if not 0 <= own[word] < length:
                raise ValueError(f"word {word} has its head outside the sentence")
            unattached[own[word]] += own[word] != word
        state = st.start_state(<st.Item*>&items[0, 0], length)
        while not st.is_final(&state):
            if not st.can_attach(&state):
                st.shift(&state)
                continue
            first, second = st.stack_word(&state, 0), st.stack_word(&state, 1)
            if own[second] == first and not unattached[second]:
                action = st.LEFT_ARC
            elif own[first] == second and not unattached[first]:
                action = st.RIGHT_ARC
            elif st.can_shift(&state):
                action = st.SHIFT
            else:
                raise ValueError("the heads are not one projective tree")

            for column in range(slot_rows.shape[0]):
                slot_words[step, column] = st.slot_word(&state, <st.Slot*>&slot_rows[column, 0])
            actions[step], starts[step] = action, start - length
            top_words[step, 0], top_words[step, 1] = first, second
            can_shift[step] = st.can_shift(&state)
            step += 1

            if action == st.SHIFT:
                st.shift(&state)
            else:
                unattached[own[st.attach(&state, action)]] -= 1
    return Derivation(*[array[:step] for array in result])
