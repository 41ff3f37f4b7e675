// The BiLSTM, and the projection of its states to the parser's rows. A state is a signed byte,
// and a word's forward states come before its backward ones.
#include "bytes.cuh"
#include "warp.cuh"

constexpr float GATE_STEP = 1.0f / 1024;

// One direction of one layer. The first layer has no states `below`, and reads `spellings`.
extern "C" __global__ void recur(ByteLayer layer, int direction, Hidden spellings, Batch batch,
                                 const signed char* below, signed char* states) {
    const int width = layer.n_outputs / 4, n_below = below ? 2 * width : 0;
    float* cells = (float*)own_shared_memory();
    short* rows = (short*)(cells + width);
    for_each_sentence(batch, [&](int first, int length) {
        const signed char* previous = nullptr;
        for (int step = 0; step < length; step++) {
            int word = first + (direction ? length - 1 - step : step);
            if (!below) {
                RowList list;
                list.add(lane() < N_FEATURES
                             ? spelling_row(spellings, batch, word, lane(), direction)
                             : nullptr);
                list.sum(spellings.bias, 4 * width, [&](int unit, short sum) { rows[unit] = sum; });
            }
            auto gate = [&](int output) {
                int sum = previous ? layer.product(output, n_below, width, previous) : 0;
                if (below) sum += layer.product(output, 0, n_below, below + 2LL * width * word);
                return layer.value(output, sum) + (below ? 0 : rows[output]) * GATE_STEP;
            };
            signed char* own = states + (2LL * word + direction) * width;
            for (int cell = lane(); cell < width; cell += LANES) {
                cells[cell] = fast_sigmoid(gate(width + cell)) * (previous ? cells[cell] : 0.0f) +
                              fast_sigmoid(gate(cell)) * fast_tanh(gate(3 * width + cell));
                float state = fast_sigmoid(gate(2 * width + cell)) * fast_tanh(cells[cell]);
                own[cell] = (int)(state * 127.0f + 128.5f) - 128;
            }
            previous = own;
            __syncwarp();
        }
    });
}

// A block takes one word.
extern "C" __global__ void project(ByteLayer layer, int n_inputs, const signed char* states,
                                   short* encoded) {
    const long long word = blockIdx.x;
    for (int output = lane(); output < layer.n_outputs; output += LANES) {
        float value =
            layer.value(output, layer.product(output, 0, n_inputs, states + word * n_inputs));
        encoded[word * layer.n_outputs + output] = narrowed(value);
    }
}
