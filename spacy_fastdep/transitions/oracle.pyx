"""The shortest-stack oracle: attach each word as soon as it has all its dependents."""
from libc.stdint cimport int32_t

from . cimport state as st

from collections import namedtuple

import numpy

from .slots import slot_array

Derivation = namedtuple("Derivation", "slot_words actions top_words can_shift")


def derive(const int32_t[::1] heads, slots):
    """The decisions that build a projective tree, whose root is its own head.

    Forced shifts are left out. For each decision this gives the word in each slot (-1 for
    none), the action, the top two words of the stack, and whether a shift was possible.

    >>> derive(numpy.array([1, 1, 1], "int32"), THESIS_SLOTS).actions  # Otters eat fish
    array([1, 2], dtype=int32)
    """
    cdef int32_t length = heads.shape[0]
    cdef int32_t word, first, second, step = 0
    cdef int action, column
    for word in range(length):
        if not 0 <= heads[word] < length:
            raise ValueError(f"word {word} has its head outside the sentence")

    cdef int32_t[:, ::1] slot_rows = slot_array(tuple(slots))
    cdef const st.Slot* slot
    cdef int32_t[:, ::1] items = numpy.empty((length + st.MAX_DEPTH, st.N_RELATIONS), "int32")
    cdef int32_t[::1] unattached = numpy.zeros(length, "int32")
    for word in range(length):
        unattached[heads[word]] += heads[word] != word

    result = Derivation(
        numpy.empty((2 * length, len(slots)), "int32"),
        numpy.empty(2 * length, "int32"),
        numpy.empty((2 * length, 2), "int32"),
        numpy.empty(2 * length, "bool"),
    )
    cdef int32_t[:, ::1] slot_words = result.slot_words
    cdef int32_t[::1] actions = result.actions
    cdef int32_t[:, ::1] top_words = result.top_words
    cdef unsigned char[::1] can_shift = result.can_shift.view("uint8")

    cdef st.State state = st.start_state(<st.Item*>&items[0, 0], length)
    while not st.is_final(&state):
        if not st.can_attach(&state):
            st.shift(&state)
            continue
        first, second = st.stack_word(&state, 0), st.stack_word(&state, 1)
        if heads[second] == first and not unattached[second]:
            action = st.LEFT_ARC
        elif heads[first] == second and not unattached[first]:
            action = st.RIGHT_ARC
        elif st.can_shift(&state):
            action = st.SHIFT
        else:
            raise ValueError("the heads are not one projective tree")

        for column in range(slot_rows.shape[0]):
            slot = <const st.Slot*>&slot_rows[column, 0]
            slot_words[step, column] = st.slot_word(&state, slot)
        actions[step] = action
        top_words[step, 0] = first
        top_words[step, 1] = second
        can_shift[step] = st.can_shift(&state)
        step += 1

        if action == st.SHIFT:
            st.shift(&state)
        else:
            unattached[heads[st.attach(&state, action)]] -= 1
    return Derivation(*[array[:step] for array in result])
