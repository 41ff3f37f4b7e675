// Sums over a window of words, and the classes that they score.
#pragma once
#include "warp.cuh"

// As in text/words.py.
constexpr int SPACE_AFTER = 1, ENDS_LINE = 4;

__device__ int spacing(int flags) { return (flags & SPACE_AFTER) + ((flags & ENDS_LINE) != 0); }

struct Ranking {
    long long best, second;
};

// The window stops wherever opens(word) is true. Its rows are read from the unit `offset` on.
template <typename Opens>
__device__ RowList window_rows(const Hidden& layer, const Batch& batch, int word, Opens opens,
                               int offset = 0) {
    int middle = layer.places / 2, first = word, last = word;
    while (word - first < middle && first > 0 && !opens(first)) first--;
    while (last - word < middle && last + 1 < batch.length && !opens(last + 1)) last++;

    // Each place gives a row for each feature, and one for the space after it.
    constexpr int COLUMNS = N_FEATURES + 1;
    RowList list;
    for (int base = 0; base < (last + 1 - first) * COLUMNS; base += LANES) {
        int seen = first + (base + lane()) / COLUMNS, column = (base + lane()) % COLUMNS;
        int place = seen - word + middle;
        const short* row = nullptr;
        if (seen <= last && column < N_FEATURES)
            row = spelling_row(layer, batch, seen, column, place);
        else if (seen <= last && layer.spaces.rows)
            row = layer.spaces.row(spacing(batch.flags[seen]), place, layer.width);
        list.add(row ? row + offset : row);
    }
    return list;
}

__device__ inline RowList sentence_rows(const Hidden& layer, const Batch& batch, int word,
                                        int offset = 0) {
    auto opens = [&](int other) { return batch.starts[other] == 1; };
    return window_rows(layer, batch, word, opens, offset);
}

__device__ inline Ranking rank_classes(const Output& output, const short* units, int width) {
    Ranking own = {NO_CHOICE, NO_CHOICE};
    for (int index = lane(); index < output.n_classes; index += LANES) {
        long long next = choice(integer_score(output, units, width, index), index);
        own.second = greater(own.second, next > own.best ? own.best : next);
        own.best = greater(own.best, next);
    }
    long long best = warp_max(own.best);
    return {best, warp_max(own.best == best ? own.second : own.best)};
}

__device__ inline void set_tag(const Output& output, Ranking ranking, long long margin,
                               const Batch& batch, int word) {
    if (lane() != 0) return;
    bool is_close = score_of(ranking.best) - score_of(ranking.second) <= margin;
    batch.tags[word] = class_of(ranking.best);
    batch.tag_rows[2LL * word] = 1 + class_of(ranking.best);
    batch.tag_rows[2LL * word + 1] = is_close ? 1 + output.n_classes + class_of(ranking.second) : 0;
}

__device__ inline void set_entity(const Output& output, const short* units, int width,
                                  const Batch& batch, int word) {
    if (!batch.entities || !output.n_classes) return;
    Ranking ranking = rank_classes(output, units, width);
    if (lane() == 0) batch.entities[word] = class_of(ranking.best);
}
