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


def best_actions(const int32_t[::1] actions, const int32_t[::1] heads):
    """For each state that `actions` lead through, the actions that lose the fewest gold arcs.

    `heads` is a projective tree, and forced shifts are left out, both as for `derive`. Where an
    arc of that tree is among the best it alone counts, as with the shortest-stack oracle.
    """
    cdef int32_t length = heads.shape[0], height = 0, word = 0, first, second, step, action
    best = numpy.zeros((actions.shape[0], 3), "bool")
    cdef uint8_t[:, ::1] is_best = best.view("uint8")
    cdef int32_t[::1] stack = numpy.empty(length + 1, "int32")
    cdef uint8_t[::1] is_open = numpy.zeros(length, "uint8")
    cdef int[3] lost
    for word in range(length):
        if not 0 <= heads[word] < length:
            raise ValueError(f"word {word} has its head outside the sentence")
    word = 0
    for step in range(actions.shape[0]):
        while height < 2 and word < length:
            stack[height], height, word = word, height + 1, word + 1
        if height < 2 or not (word == length) <= actions[step] <= st.RIGHT_ARC:
            raise ValueError("the actions do not fit the sentence")
        second, first = stack[height - 2], stack[height - 1]
        lost[st.SHIFT], stack[height] = UNREACHED, word
        if word < length:
            lost[st.SHIFT] = _loss(&stack[0], height + 1, word + 1, &heads[0], &is_open[0], length)
        lost[st.RIGHT_ARC] = _loss(&stack[0], height - 1, word, &heads[0], &is_open[0], length)
        stack[height - 2] = first
        lost[st.LEFT_ARC] = _loss(&stack[0], height - 1, word, &heads[0], &is_open[0], length)
        stack[height - 2] = second
        if min(lost[0], lost[1], lost[2]) != TOO_DEEP:
            lost[st.LEFT_ARC] += heads[second] != first
            lost[st.RIGHT_ARC] += heads[first] != second
            _mark(&is_best[step, 0], lost, heads[second] == first, heads[first] == second)
        action = actions[step]
        if action == st.SHIFT:
            height, word = height + 1, word + 1
        else:
            height -= 1
            stack[height - 1] = first if action == st.LEFT_ARC else second
    return best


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
