"""Crossing arcs: lifting them for training, and lowering them after parsing.

Heads are indices into their own array, and a root is its own head.
"""
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memset

import numpy

# Bounds the search for a lifted word's head, which keeps decoding linear.
cdef enum:
    MAX_SEARCH = 256


cdef int32_t[::1] _children_first(const int32_t[::1] heads):
    cdef int32_t length = heads.shape[0], word, head, position = 0, done = 0
    cdef int32_t[::1] waiting = numpy.zeros(length, "int32")
    cdef int32_t[::1] order = numpy.empty(length, "int32")
    for word in range(length):
        if not 0 <= heads[word] < length:
            raise ValueError(f"word {word} has its head outside the sentence")
        waiting[heads[word]] += heads[word] != word
    for word in range(length):
        if not waiting[word]:
            order[done] = word
            done += 1
    while position < done:
        word = order[position]
        head = heads[word]
        position += 1
        if head != word:
            waiting[head] -= 1
            if not waiting[head]:
                order[done] = head
                done += 1
    if done < length:
        raise ValueError("the heads form a cycle")
    return order


cdef int32_t _shortest_crossing(const int32_t[::1] heads) except -2:
    # The dependent of the shortest arc that passes over a word its head doesn't dominate.
    cdef int32_t length = heads.shape[0], position, word, head, low, high, between
    cdef int32_t[::1] order = _children_first(heads)
    cdef int32_t[::1] size = numpy.ones(length, "int32")
    cdef int32_t[::1] left = numpy.arange(length, dtype="int32")
    cdef int32_t[::1] right = numpy.arange(length, dtype="int32")
    cdef bint has_gap = False
    for position in range(length):
        word = order[position]
        head = heads[word]
        has_gap |= right[word] - left[word] + 1 != size[word]
        if head != word:
            size[head] += size[word]
            left[head] = min(left[head], left[word])
            right[head] = max(right[head], right[word])
    if not has_gap:
        return -1

    # Numbered in preorder, a word's descendants are the next size - 1 numbers.
    cdef int32_t[::1] number = numpy.zeros(length, "int32")
    cdef int32_t[::1] next_free = numpy.zeros(length, "int32")
    cdef int32_t next_root = 0, shortest = -1, shortest_span = length
    for position in range(length - 1, -1, -1):
        word = order[position]
        head = heads[word]
        if head == word:
            number[word] = next_root
            next_root += size[word]
        else:
            number[word] = next_free[head]
            next_free[head] += size[word]
        next_free[word] = number[word] + 1
    for word in range(length):
        head = heads[word]
        low, high = min(word, head), max(word, head)
        if high - low >= shortest_span or heads[head] == head:
            continue
        for between in range(low + 1, high):
            if not 0 <= number[between] - number[head] < size[head]:
                shortest, shortest_span = word, high - low
                break
    return shortest


def check_acyclic(const int32_t[::1] heads):
    _children_first(heads)


def lift(heads):
    """A projective copy of a tree: crossing arcs move up to the grandparent, shortest first.

    >>> lift([1, 2, 2, 2, 5, 1])  # A hearing is scheduled on it: "it" leaves "hearing"
    array([1, 2, 2, 2, 5, 2], dtype=int32)
    """
    lifted = numpy.array(heads, dtype="int32")
    cdef int32_t[::1] view = lifted
    cdef int32_t word = _shortest_crossing(view)
    while word >= 0:
        view[word] = view[view[word]]
        word = _shortest_crossing(view)
    return lifted


def lower(
    int32_t[::1] heads,
    const uint16_t[::1] labels,
    const int32_t[::1] relation_of,
    const int32_t[::1] sought_by,
):
    """Undo lifting in place, by the Head scheme of Nivre and Nilsson (2005).

    A word whose label seeks a relation (`sought_by[label]` >= 0) moves to the first word
    with that relation (`relation_of[label]`) found breadth-first under its head. Its own
    subtree is not searched, so a tree stays a tree.
    """
    cdef int32_t[::1] links = numpy.empty(3 * heads.shape[0], "int32")
    lower_run(&heads[0], &labels[0], heads.shape[0], &relation_of[0], &sought_by[0], &links[0])


cdef void lower_run(
    int32_t* heads, const uint16_t* labels, int32_t length, const int32_t* relation_of,
    const int32_t* sought_by, int32_t* links,
) noexcept nogil:
    # `links` is room for three a word.
    cdef int32_t word, head, child, sought, position, queued, looked
    cdef int32_t[MAX_SEARCH + 1] queue
    cdef int32_t* first_child = links
    cdef int32_t* before = first_child + length
    cdef int32_t* after = before + length
    memset(links, -1, 3 * <size_t>length * sizeof(int32_t))
    for word in range(length - 1, -1, -1):
        if heads[word] != word:
            _link(word, heads[word], first_child, before, after)

    for word in range(length):
        sought, head = sought_by[labels[word]], heads[word]
        if sought < 0 or head == word:
            continue
        queue[0], queued, position, looked, child = head, 1, 0, 0, -1
        while looked < MAX_SEARCH:
            if child < 0:
                if position == queued:
                    break
                child = first_child[queue[position]]
                position += 1
                continue
            looked += 1
            if child != word:
                if relation_of[labels[child]] == sought:
                    _unlink(word, head, first_child, before, after)
                    _link(word, child, first_child, before, after)
                    heads[word] = child
                    break
                queue[queued] = child
                queued += 1
            child = after[child]


cdef inline void _link(
    int32_t word, int32_t head, int32_t* first_child, int32_t* before, int32_t* after
) noexcept nogil:
    before[word] = -1
    after[word] = first_child[head]
    if after[word] >= 0:
        before[after[word]] = word
    first_child[head] = word


cdef inline void _unlink(
    int32_t word, int32_t head, int32_t* first_child, int32_t* before, int32_t* after
) noexcept nogil:
    if before[word] >= 0:
        after[before[word]] = after[word]
    else:
        first_child[head] = after[word]
    if after[word] >= 0:
        before[after[word]] = before[word]
