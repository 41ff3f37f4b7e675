# Sentence starts and tags, from a window of words. Both work on a block of words at a time.
from libc.stdint cimport INT32_MIN, int16_t, int32_t, int64_t, uint32_t

from . cimport layers as ly


cdef inline int16_t* window_of(
    const ly.Hidden* layer, const ly.Scratch* scratch, int32_t centre, int32_t end
) noexcept nogil:
    # The last word's comes first. A word's rows then lie in the order of the windows they join.
    return scratch.units + (end - 1 - centre) * layer.width


cdef inline void read_windows(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Batch* batch,
    int32_t begin,
    int32_t end,
    bint within_sentences,
    const ly.Scratch* scratch,
) noexcept nogil:
    # Sums the hidden layer at each word of a block. A window stops where a sentence starts or,
    # without `within_sentences`, where a paragraph opens.
    cdef uint32_t[ly.N_FEATURES + 1] rows
    cdef int n_rows, radius = layer.places // 2
    cdef int32_t word, first = max(begin - radius, 0), stop = first, low, high
    cdef int32_t limit = min(end + radius, batch.length)
    cdef uint32_t place
    cdef int16_t* sums
    kernels.repeat_row(scratch.units, layer.table, end - begin, layer.width)
    for word in range(first, limit):
        if word == stop:
            first, stop = word, word + 1
            while stop < limit and not opens(batch, stop, within_sentences):
                stop += 1
        low, high = max(first, begin, word - radius), min(stop - 1, end - 1, word + radius)
        if low > high:
            continue
        place = (word + radius - high) * layer.width
        n_rows = ly.spelling_rows(layer, ly.features_of(batch, word), place, rows)
        rows[n_rows] = ly.first_row(layer.spaces, ly.spacing_of(batch, word)) + place
        n_rows += layer.spaces.offset != 0
        sums = window_of(layer, scratch, high, end)
        kernels.sum_rows(sums, sums, layer.table, rows, n_rows, (high - low + 1) * layer.width)


cdef inline void read_window(
    const ly.fd_kernels* kernels, const ly.Hidden* layer, const ly.Batch* batch, int32_t centre,
    int16_t* sums,
) noexcept nogil:
    # The same for one word of the segmenter's.
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef int n_rows = 0, radius = layer.places // 2
    cdef int32_t word, first = centre, last = centre
    cdef uint32_t place
    while first > max(centre - radius, 0) and not opens(batch, first, False):
        first -= 1
    while last < min(centre + radius, batch.length - 1) and not opens(batch, last + 1, False):
        last += 1
    for word in range(first, last + 1):
        place = (word + radius - centre) * layer.width
        n_rows += ly.spelling_rows(layer, ly.features_of(batch, word), place, rows + n_rows)
        rows[n_rows] = ly.first_row(layer.spaces, ly.spacing_of(batch, word)) + place
        n_rows += 1
    kernels.sum_rows(sums, layer.table, layer.table, rows, n_rows, layer.width)


cdef inline bint opens(const ly.Batch* batch, int32_t word, bint is_sentence) noexcept nogil:
    return batch.starts[word] == 1 if is_sentence else batch.flags[word] & ly.OPENS_PARAGRAPH


cdef inline void decide_starts(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Output* output,
    const ly.Batch* batch,
    int32_t begin,
    int32_t end,
    const ly.Scratch* scratch,
) noexcept nogil:
    cdef int32_t[ly.BLOCK + 1] asked
    cdef int32_t[2] scores
    cdef const int32_t* bias = <const int32_t*>output.bias
    cdef int32_t i, word, count, stop
    cdef int16_t* sums
    while begin < end:
        count, stop = 0, min(begin + ly.BLOCK, end)
        for word in range(begin, stop):
            asked[count] = word
            count += not batch.starts[word]
        # Neighbouring windows share their words' rows, which pays only if most are wanted.
        if 2 * count > ly.BLOCK:
            read_windows(kernels, layer, batch, begin, stop, False, scratch)
            for word in range(begin, stop):
                ly.prefetch_word(layer, batch, word + ly.BLOCK + layer.places // 2, layer.places)
        else:
            for i in range(count):
                sums = window_of(layer, scratch, asked[i], stop)
                read_window(kernels, layer, batch, asked[i], sums)
        for i in range(count):
            sums = window_of(layer, scratch, asked[i], stop)
            kernels.relu(sums, layer.width)
            kernels.dot_pair(scores, sums, <const int16_t*>output.weights, layer.width)
            batch.starts[asked[i]] = 2 * (scores[1] + bias[1] > scores[0] + bias[0]) - 1
        begin = stop


cdef inline void decide_tags(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Output* output,
    int64_t runner_up_margin,
    const ly.Batch* batch,
    int32_t begin,
    int32_t end,
    const ly.Scratch* scratch,
) noexcept nogil:
    # From the sums that `read_windows` has left, which become the hidden units. There is a loop
    # for each step, so that one word's waiting overlaps the next one's work.
    cdef int64_t[ly.BLOCK] best_scores
    cdef int32_t* scores
    cdef int i, best
    cdef bint is_close
    kernels.relu(scratch.units, (end - begin) * layer.width)
    for i in range(end - begin):
        # The next block's rows arrive while this one is only computing.
        ly.prefetch_word(layer, batch, end + i + layer.places // 2, layer.places)
        kernels.score_sparse(
            scratch.scores + i * output.n_padded, window_of(layer, scratch, begin + i, end),
            <const int16_t*>output.weights, <const int32_t*>output.bias,
            layer.width, output.n_padded,
        )
    for i in range(end - begin):
        scores = scratch.scores + i * output.n_padded
        best = kernels.argmax(scores, output.n_padded)
        best_scores[i], scores[best] = scores[best], INT32_MIN
        batch.tags[begin + i] = best
        batch.tag_rows[2 * <size_t>(begin + i)] = 1 + best
    for i in range(end - begin if output.n_classes > 1 else 0):
        scores = scratch.scores + i * output.n_padded
        best = kernels.argmax(scores, output.n_padded)
        is_close = best_scores[i] - scores[best] <= runner_up_margin
        batch.tag_rows[2 * <size_t>(begin + i) + 1] = (1 + output.n_classes + best) * is_close


cdef inline void decide_entities(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Output* output,
    const ly.Batch* batch,
    int32_t begin,
    int32_t end,
    const ly.Scratch* scratch,
) noexcept nogil:
    # From the hidden units that `decide_tags` has left.
    cdef int i, count = end - begin if batch.entities and output.weights else 0
    for i in range(count):
        kernels.score_sparse(
            scratch.scores + i * output.n_padded, window_of(layer, scratch, begin + i, end),
            <const int16_t*>output.weights, <const int32_t*>output.bias,
            layer.width, output.n_padded,
        )
    for i in range(count):
        batch.entities[begin + i] = kernels.argmax(
            scratch.scores + i * output.n_padded, output.n_padded
        )
