// What the kernels share. A block is one warp, which takes one word or one sentence at a time.
// reference.py defines the arithmetic, and records.py fills in the structs.
#pragma once

constexpr int LANES = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;
// As in arrays.py.
constexpr int WORD = 0, SHAPE = 1, N_FEATURES = 8;
// Four for each of 32 slots. A window needs at most 81.
constexpr int MAX_ROWS = 128;

struct Feature {
    const short* rows;  // null if the layer lacks it
    int stride;

    __device__ const short* row(int value, int place, int width) const {
        return rows + (long long)value * stride + place * width;
    }
};

struct Hidden {
    const short* bias;
    int width, places;
    Feature words, affixes, spaces, tags, labels;
};

// Weights are (units, classes): short with an int bias, or else both are float.
struct Output {
    const void* weights;
    const void* bias;
    int n_classes;
    double per_logit;
};

struct Batch {
    int length;
    const int* features;
    const unsigned char* flags;
    signed char* starts;
    unsigned short* tag_rows;
    unsigned short* tags;
    int* heads;
    unsigned short* labels;
    float* probabilities;  // null unless they are wanted
    unsigned short* entities;  // likewise

    __device__ int feature(int word, int column) const {
        return features[(long long)word * N_FEATURES + column];
    }
};

// MAX_ROWS pointers, and then what the kernel needs.
extern __shared__ long long shared_memory[];

__device__ inline int lane() { return threadIdx.x; }

__device__ inline void* own_shared_memory() { return shared_memory + MAX_ROWS; }

// The rows that the lanes have found, to be summed by all of them.
struct RowList {
    int count = 0;

    __device__ const short** rows() const { return (const short**)shared_memory; }

    // Each lane gives a row, or null.
    __device__ void add(const short* row) {
        unsigned givers = __ballot_sync(ALL_LANES, row != nullptr);
        if (row) rows()[count + __popc(givers & ((1u << lane()) - 1))] = row;
        count += __popc(givers);
    }

    // Calls keep(unit, sum) once for each unit. A lane reads two at a time, and sums wrap.
    template <typename Keep>
    __device__ void sum(const short* start, int width, Keep keep) const {
        __syncwarp();
        for (int pair = lane(); pair < width / 2; pair += LANES) {
            unsigned low = ((const unsigned*)start)[pair], high = low >> 16;
#pragma unroll 8
            for (int i = 0; i < count; i++) {
                unsigned both = ((const unsigned*)rows()[i])[pair];
                low += both;
                high += both >> 16;
            }
            keep(2 * pair, (short)low);
            keep(2 * pair + 1, (short)high);
        }
        __syncwarp();
    }
};

// A known word's row includes its affixes, and affix 0 is blank.
__device__ inline const short* spelling_row(const Hidden& layer, const Batch& batch, int word,
                                            int column, int place) {
    int value = batch.feature(word, column);
    if (column == WORD) return layer.words.row(value, place, layer.width);
    bool counts = layer.affixes.rows && value && (column == SHAPE || !batch.feature(word, WORD));
    return counts ? layer.affixes.row(value, place, layer.width) : nullptr;
}

__device__ inline int integer_score(const Output& output, const short* units, int width,
                                    int index) {
    const short* weights = (const short*)output.weights + index;
    int score = ((const int*)output.bias)[index];
#pragma unroll 8
    for (int unit = 0; unit < width; unit++)
        score += units[unit] * weights[unit * output.n_classes];
    return score;
}

// A score and its class in one number, so that the greatest is the best and a tie goes to the
// lower class.
enum : long long { NO_CHOICE = -(1LL << 62) };

__device__ inline long long choice(int score, int index) { return score * 65536LL + 65535 - index; }
__device__ inline long long score_of(long long chosen) { return chosen >> 16; }
__device__ inline int class_of(long long chosen) { return 65535 - (int)(chosen & 65535); }

__device__ inline long long greater(long long a, long long b) { return a > b ? a : b; }

__device__ inline long long warp_max(long long value) {
    for (int gap = LANES / 2; gap; gap /= 2)
        value = greater(value, __shfl_xor_sync(ALL_LANES, value, gap));
    return value;
}

template <typename Number>
__device__ Number warp_sum(Number value) {
    for (int gap = LANES / 2; gap; gap /= 2) value += __shfl_xor_sync(ALL_LANES, value, gap);
    return value;
}

// Calls take(first word, length) for the sentences that start among this block's LANES words.
template <typename Take>
__device__ void for_each_sentence(const Batch& batch, Take take) {
    auto starts_from = [&](int word) {
        return __ballot_sync(ALL_LANES,
                             word + lane() >= batch.length || batch.starts[word + lane()] == 1);
    };
    int begin = blockIdx.x * LANES;
    for (unsigned own = starts_from(begin); own; own &= own - 1) {
        int first = begin + __ffs(own) - 1, end = first + 1;
        if (first >= batch.length) return;
        unsigned later;
        while (!(later = starts_from(end))) end += LANES;
        take(first, end + __ffs(later) - 1 - first);
    }
}
