// The gated scan, and the tagging that goes with it. States are laid out as the BiLSTM's are.
#include "bytes.cuh"
#include "window.cuh"

// As in storage/settings.py.
constexpr int SCAN_SLOTS = 4, TURN = 32;

struct Scan {
    ByteLayer projection;
    Output feedback;
    const short *tagger_gains, *slot_gains;
    int n_states;
};

// The fraction is in 32768ths.
__device__ inline short times(int value, int fraction) { return (value * fraction + 16384) >> 15; }

__device__ inline int within(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

extern "C" __global__ void recur(Hidden layer, int direction, Batch batch, signed char* states) {
    const int width = layer.width / 4, offset = 2 * width * direction;
    short* gates = (short*)own_shared_memory();
    short* latest = gates + 2 * width;
    for_each_sentence(batch, [&](int first, int length) {
        for (int step = 0; step < length; step++) {
            int word = first + (direction ? length - 1 - step : step);
            sentence_rows(layer, batch, word, offset)
                .sum(layer.bias + offset, 2 * width, [&](int unit, short sum) { gates[unit] = sum; });
            for (int unit = lane(); unit < width; unit += LANES) {
                int state = step ? latest[unit] : 0;
                int share = (within(gates[unit], -2048, 2047) + 2048) * 8;
                state += times(within(gates[width + unit], -2032, 2032) * 4 - state, share);
                latest[unit] = state;
                states[(2LL * word + direction) * width + unit] = (state + 32) >> 6;
            }
            __syncwarp();
        }
    });
}

// A block takes one word, and writes its rows for the parser.
extern "C" __global__ void decide_tags(Hidden layer, Output output, Output entities,
                                       long long margin, Batch batch, Scan scan,
                                       const signed char* states, short* encoded) {
    const int word = blockIdx.x, width = scan.feedback.n_classes;
    short* units = (short*)own_shared_memory();
    short* context = units + layer.width;
    const signed char* own = states + (long long)word * scan.n_states;
    for (int unit = lane(); unit < width; unit += LANES) {
        int sum = scan.projection.product(unit, 0, scan.n_states, own);
        context[unit] = narrowed(scan.projection.value(unit, sum));
    }
    sentence_rows(layer, batch, word).sum(layer.bias, layer.width, [&](int unit, short sum) {
        sum += times(context[unit], scan.tagger_gains[unit]);
        units[unit] = sum > 0 ? sum : 0;
    });
    Ranking ranking = rank_classes(output, units, layer.width);
    const float scale = 1 / scan.feedback.per_logit;
    for (int unit = lane(); unit < width; unit += LANES) {
        float extra = (float)integer_score(scan.feedback, units, layer.width, unit) * scale;
        short value = context[unit] + narrowed(extra);
        for (int slot = 0; slot < SCAN_SLOTS; slot++) {
            int at = slot * width + (unit + (SCAN_SLOTS * width - slot * TURN)) % width;
            encoded[(long long)word * SCAN_SLOTS * width + at] = times(value, scan.slot_gains[at]);
        }
    }
    set_tag(output, ranking, margin, batch, word);
    set_entity(entities, units, layer.width, batch, word);
}
