// Sentence starts and tags, from a window of words. A block takes one word.
#include "window.cuh"

// As in text/words.py.
constexpr int OPENS_PARAGRAPH = 2;

__device__ Ranking rank_rows(const Hidden& layer, const Output& output, RowList list) {
    short* units = (short*)own_shared_memory();
    list.sum(layer.bias, layer.width,
             [&](int unit, short sum) { units[unit] = sum > 0 ? sum : 0; });
    return rank_classes(output, units, layer.width);
}

extern "C" __global__ void decide_starts(Hidden layer, Output output, Batch batch) {
    int word = blockIdx.x;
    if (batch.starts[word]) return;
    auto opens = [&](int other) { return (batch.flags[other] & OPENS_PARAGRAPH) != 0; };
    Ranking ranking = rank_rows(layer, output, window_rows(layer, batch, word, opens));
    if (lane() == 0) batch.starts[word] = class_of(ranking.best) ? 1 : -1;
}

extern "C" __global__ void decide_tags(Hidden layer, Output output, Output entities,
                                       long long margin, Batch batch) {
    int word = blockIdx.x;
    set_tag(output, rank_rows(layer, output, sentence_rows(layer, batch, word)), margin, batch, word);
    set_entity(entities, (short*)own_shared_memory(), layer.width, batch, word);
}
