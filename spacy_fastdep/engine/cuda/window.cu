// Sentence starts and tags, from a window of words. A block takes one word.
#include "warp.cuh"

// As in text/words.py.
constexpr int SPACE_AFTER = 1, OPENS_PARAGRAPH = 2, ENDS_LINE = 4;

__device__ int spacing(int flags) { return (flags & SPACE_AFTER) + ((flags & ENDS_LINE) != 0); }

struct Ranking {
    long long best, second;
};

// The window stops wherever opens(word) is true.
template <typename Opens>
__device__ Ranking rank_classes(const Hidden& layer, const Output& output, const Batch& batch,
                                int word, Opens opens) {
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
        list.add(row);
    }
    short* units = (short*)own_shared_memory();
    list.sum(layer.bias, layer.width,
             [&](int unit, short sum) { units[unit] = sum > 0 ? sum : 0; });

    Ranking own = {NO_CHOICE, NO_CHOICE};
    for (int index = lane(); index < output.n_classes; index += LANES) {
        long long next = choice(integer_score(output, units, layer.width, index), index);
        own.second = greater(own.second, next > own.best ? own.best : next);
        own.best = greater(own.best, next);
    }
    long long best = warp_max(own.best);
    return {best, warp_max(own.best == best ? own.second : own.best)};
}

extern "C" __global__ void decide_starts(Hidden layer, Output output, Batch batch) {
    int word = blockIdx.x;
    if (batch.starts[word]) return;
    auto opens = [&](int other) { return (batch.flags[other] & OPENS_PARAGRAPH) != 0; };
    Ranking ranking = rank_classes(layer, output, batch, word, opens);
    if (lane() == 0) batch.starts[word] = class_of(ranking.best) ? 1 : -1;
}

extern "C" __global__ void decide_tags(Hidden layer, Output output, long long margin, Batch batch) {
    int word = blockIdx.x;
    auto opens = [&](int other) { return batch.starts[other] == 1; };
    Ranking ranking = rank_classes(layer, output, batch, word, opens);
    if (lane() != 0) return;
    bool is_close = score_of(ranking.best) - score_of(ranking.second) <= margin;
    batch.tags[word] = class_of(ranking.best);
    batch.tag_rows[2LL * word] = 1 + class_of(ranking.best);
    batch.tag_rows[2LL * word + 1] = is_close ? 1 + output.n_classes + class_of(ranking.second) : 0;
}
