# The arc-standard state of one sentence, inlined into the oracle and the parsing loop.
# There is no artificial root word: the last word left on the stack is the root.
from libc.stdint cimport int32_t

# These mirror slots.py.
cdef enum:
    SHIFT = 0
    LEFT_ARC = 1
    RIGHT_ARC = 2

cdef enum:
    STACK = 0
    BUFFER = 1

cdef enum:
    SELF = 0
    LEFT_1 = 1
    LEFT_2 = 2
    RIGHT_1 = 3
    RIGHT_2 = 4
    LEFT_OF_LEFT = 5
    RIGHT_OF_RIGHT = 6
    N_RELATIONS = 7

cdef enum:
    ABSENT = -1
    # Empty items under the stack let a slot be read without a bounds test.
    MAX_DEPTH = 3


cdef struct Slot:
    int32_t area
    int32_t depth
    int32_t relation


cdef struct Item:
    int32_t words[N_RELATIONS]


cdef struct State:
    Item* top
    int32_t height
    int32_t next_word
    int32_t length


cdef inline void clear_item(Item* item) noexcept nogil:
    cdef int relation
    for relation in range(N_RELATIONS):
        item.words[relation] = ABSENT


cdef inline State start_state(Item* items, int32_t length) noexcept nogil:
    # `items` needs room for length + MAX_DEPTH.
    cdef State state
    cdef int depth
    for depth in range(MAX_DEPTH):
        clear_item(&items[depth])
    state.top = &items[MAX_DEPTH - 1]
    state.height = 0
    state.next_word = 0
    state.length = length
    return state


cdef inline bint can_shift(const State* state) noexcept nogil:
    return state.next_word < state.length


cdef inline bint can_attach(const State* state) noexcept nogil:
    return state.height >= 2


cdef inline bint is_final(const State* state) noexcept nogil:
    return not (can_shift(state) | can_attach(state))


cdef inline int32_t stack_word(const State* state, int depth) noexcept nogil:
    return (state.top - depth).words[SELF]


cdef inline int32_t stack_slot_word(const State* state, const Slot* slot) noexcept nogil:
    return (state.top - slot.depth).words[slot.relation]


cdef inline int32_t buffer_slot_word(const State* state, const Slot* slot) noexcept nogil:
    cdef int32_t word = state.next_word + slot.depth
    return word if word < state.length else ABSENT


cdef inline int32_t slot_word(const State* state, const Slot* slot) noexcept nogil:
    return stack_slot_word(state, slot) if slot.area == STACK else buffer_slot_word(state, slot)


cdef inline void shift(State* state) noexcept nogil:
    state.top += 1
    state.height += 1
    clear_item(state.top)
    state.top.words[SELF] = state.next_word
    state.next_word += 1


cdef inline int32_t attach(State* state, int action) noexcept nogil:
    # Returns the dependent, and leaves its head on top of the stack.
    cdef Item* below = state.top - 1
    cdef int32_t dependent, grandchild
    if action == LEFT_ARC:
        dependent, grandchild = below.words[SELF], below.words[LEFT_1]
        below[0] = state.top[0]
        below.words[LEFT_OF_LEFT] = grandchild
        below.words[LEFT_2] = below.words[LEFT_1]
        below.words[LEFT_1] = dependent
    else:
        dependent = state.top.words[SELF]
        below.words[RIGHT_OF_RIGHT] = state.top.words[RIGHT_1]
        below.words[RIGHT_2] = below.words[RIGHT_1]
        below.words[RIGHT_1] = dependent
    state.top = below
    state.height -= 1
    return dependent
