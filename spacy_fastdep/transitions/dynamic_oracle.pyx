"""The best actions from any state, even after mistakes.

This is the dynamic oracle of Goldberg, Sartorio and Satta (2014) for arc-standard parsing.
"""
from libc.stdint cimport int32_t, uint8_t

from . cimport state as st

import numpy

cdef enum:
    # The search is cubic in this many open words. States with more teach nothing.
    MAX_SIDE = 24
    UNREACHED = 1 << 20
    TOO_DEEP = -1


def best_actions(const int32_t[::1] actions, const int32_t[::1] heads, lengths=None):
    """For each state that `actions` lead through, the actions that lose the fewest gold arcs.

    The arguments are as for `derive`. Where a gold arc is among the best it alone counts, as with
    the shortest-stack oracle.
    """
    cdef int32_t n_words = heads.shape[0], start = 0, step = 0
    cdef int32_t length, height, word, first, second, action, plain
    best = numpy.zeros((actions.shape[0], 3), "bool")
    cdef uint8_t[:, ::1] is_best = best.view("uint8")
    cdef int32_t[::1] stack = numpy.empty(n_words + 1, "int32")
    cdef int32_t[::1] unattached = numpy.empty(n_words, "int32")
    cdef uint8_t[::1] is_open = numpy.zeros(n_words, "uint8")
    cdef const int32_t* own
    cdef bint has_strayed
    for length in [n_words] if lengths is None else lengths:
        if not 0 <= length <= n_words - start:
            raise ValueError("the lengths do not fit the heads")
        own, start = &heads[start], start + length
        if not length or (lengths is not None and own[0] < 0):
            continue
        unattached[:length] = 0
        for word in range(length):
            if not 0 <= own[word] < length:
                raise ValueError(f"word {word} has its head outside the sentence")
            unattached[own[word]] += own[word] != word
        height, word, has_strayed = 0, 0, False
        while step < actions.shape[0]:
            while height < 2 and word < length:
                stack[height], height, word = word, height + 1, word + 1
            if height < 2:
                break
            action, second, first = actions[step], stack[height - 2], stack[height - 1]
            if not (word == length) <= action <= st.RIGHT_ARC:
                raise ValueError("the actions do not fit the sentence")
            if has_strayed:
                _search(&is_best[step, 0], &stack[0], height, word, own, &is_open[0], length)
            else:
                # Until the first mistake, there is nothing to search for.
                plain = st.SHIFT
                if own[second] == first and not unattached[second]:
                    plain, unattached[first] = st.LEFT_ARC, unattached[first] - 1
                elif own[first] == second and not unattached[first]:
                    plain, unattached[second] = st.RIGHT_ARC, unattached[second] - 1
                is_best[step, plain], has_strayed = True, action != plain
            if action == st.SHIFT:
                stack[height], height, word = word, height + 1, word + 1
            else:
                height -= 1
                stack[height - 1] = first if action == st.LEFT_ARC else second
            step += 1
    if step < actions.shape[0]:
        raise ValueError("the actions do not fit the sentence")
    return best


cdef void _search(
    uint8_t* is_best,
    int32_t* stack,
    int height,
    int32_t word,
    const int32_t* heads,
    uint8_t* is_open,
    int32_t length,
) noexcept:
    cdef int32_t second = stack[height - 2], first = stack[height - 1]
    cdef int[3] lost
    lost[st.SHIFT], stack[height] = UNREACHED, word
    if word < length:
        lost[st.SHIFT] = _loss(stack, height + 1, word + 1, heads, is_open, length)
    lost[st.RIGHT_ARC] = _loss(stack, height - 1, word, heads, is_open, length)
    stack[height - 2] = first
    lost[st.LEFT_ARC] = _loss(stack, height - 1, word, heads, is_open, length)
    stack[height - 2] = second
    if min(lost[0], lost[1], lost[2]) != TOO_DEEP:
        lost[st.LEFT_ARC] += heads[second] != first
        lost[st.RIGHT_ARC] += heads[first] != second
        _mark(is_best, lost, heads[second] == first, heads[first] == second)


cdef void _mark(uint8_t* is_best, const int* lost, bint left_is_gold, bint right_is_gold) noexcept:
    cdef int action, least = min(lost[0], lost[1], lost[2])
    if left_is_gold and lost[st.LEFT_ARC] == least:
        is_best[st.LEFT_ARC] = True
    elif right_is_gold and lost[st.RIGHT_ARC] == least:
        is_best[st.RIGHT_ARC] = True
    else:
        for action in range(3):
            is_best[action] = lost[action] == least


cdef int _loss(
    const int32_t* stack,
    int height,
    int32_t next_word,
    const int32_t* heads,
    uint8_t* is_open,
    int32_t length,
) noexcept:
    # The fewest wrong heads that the words still unattached can end with.
    # `is_open` is all zeros, before and after.
    cdef int32_t[2 * MAX_SIDE] words
    cdef int top = height - 1, n_words = height, i, j, head
    cdef int32_t word
    if height > MAX_SIDE:
        return TOO_DEEP
    # A word of the buffer that has its head there, and nothing below it on the stack, can always
    # be attached rightly. The others are open.
    for i in range(height):
        words[i] = stack[i]
        word = heads[stack[i]]
        while word >= next_word and not is_open[word]:
            is_open[word] = True
            word = heads[word]
    for word in range(next_word, length):
        if is_open[word] or heads[word] < next_word or heads[word] == word:
            words[min(n_words, 2 * MAX_SIDE - 1)] = word
            n_words += 1
        is_open[word] = False
    if n_words - height > MAX_SIDE:
        return TOO_DEEP
    # A tree grows from the top of the stack, by a word at a time on either side. `costs[j][head]`
    # is for the one over words i to j.
    cdef int[MAX_SIDE + 1][2 * MAX_SIDE] costs
    cdef int* here
    cdef int* before
    cdef int least
    for i in range(top, -1, -1):
        for j in range(top, n_words):
            here = costs[j - top]
            if i < top:
                here[i] = UNREACHED
                for head in range(i + 1, j + 1):
                    here[i] = min(here[i], here[head] + (heads[words[head]] != words[i]))
                    here[head] += heads[words[i]] != words[head]
            else:
                for head in range(i, j + 1):
                    here[head] = 0 if j == top else UNREACHED
            if j > top:
                before = costs[j - top - 1]
                for head in range(i, j):
                    here[j] = min(here[j], before[head] + (heads[words[head]] != words[j]))
                    here[head] = min(here[head], before[head] + (heads[words[j]] != words[head]))
    least = UNREACHED
    for head in range(n_words):
        least = min(least, costs[n_words - 1 - top][head] + (heads[words[head]] != words[head]))
    return least
