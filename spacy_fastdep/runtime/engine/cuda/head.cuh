// From the parser's first sum to its choices, in integers or in floats.
#pragma once
#include "floats.cuh"
#include "warp.cuh"

struct Head {
    const float* steps;  // null in integers
    int activation, extra_activation, n_extra_layers;
    const float* extra_layers;  // each is a row of biases, and then a row for each unit
    // Each has no classes where the model lacks it.
    Output actions, labels, right_labels, label_gates;
};

// The scores of the two arcs, against a SHIFT that scores 0.
struct Arcs {
    int left, right;
};

__device__ inline short quartic(short sum) {
    int size = sum < 0 ? -sum : sum, value = 4 * (size < 8191 ? size : 8191);
    value = (value * value + 16384) >> 15;
    return (value * value + 16384) >> 15;
}

// A state's hidden units, which lie in shared memory.
struct Units {
    const Head& head;
    int width;

    __device__ short* integers() const { return (short*)own_shared_memory(); }
    // Extra layers go back and forth between two halves.
    __device__ float* floats(int depth) const {
        return (float*)own_shared_memory() + depth % 2 * width;
    }

    __device__ float affine(int depth, const float* weights, int stride, float sum) const {
        for (int unit = 0; unit < width; unit++)
            sum += floats(depth)[unit] * weights[unit * stride];
        return sum;
    }

    __device__ void compute(const RowList& list, const short* bias) const {
        list.sum(bias, width, [&](int unit, short sum) {
            if (head.steps)
                floats(0)[unit] = activated(sum * head.steps[unit], head.activation);
            else
                integers()[unit] = quartic(sum);
        });
        for (int depth = 0; depth < head.n_extra_layers; depth++) {
            const float* layer = head.extra_layers + (long long)depth * (1 + width) * width;
            for (int unit = lane(); unit < width; unit += LANES) {
                float sum = affine(depth, layer + width + unit, width, layer[unit]);
                floats(depth + 1)[unit] = activated(sum, head.extra_activation);
            }
            __syncwarp();
        }
    }

    __device__ float logit(const Output& output, int index) const {
        return affine(head.n_extra_layers, (const float*)output.weights + index, output.n_classes,
                      ((const float*)output.bias)[index]);
    }

    __device__ int score(const Output& output, int index, bool is_gated) const {
        if (!head.steps) return integer_score(output, integers(), width, index);
        float value = logit(output, index);
        if (is_gated) value *= fast_sigmoid(logit(head.label_gates, index));
        return (int)clamped(value * (float)output.per_logit, 1 << 30);
    }

    __device__ int label_score(bool is_right, int index) const {
        if (is_right && head.right_labels.n_classes) return score(head.right_labels, index, false);
        return score(head.labels, index, head.label_gates.n_classes);
    }

    // Of those that are `allowed`, unless that is null.
    __device__ long long best_label(bool is_right, const bool* allowed = nullptr) const {
        long long best = NO_CHOICE;
        for (int index = lane(); index < head.labels.n_classes; index += LANES)
            if (!allowed || allowed[index])
                best = greater(best, choice(label_score(is_right, index), index));
        return warp_max(best);
    }

    __device__ double label_probability(bool is_right, long long best) const {
        double total = 0;
        for (int index = lane(); index < head.labels.n_classes; index += LANES)
            total += exp((label_score(is_right, index) - score_of(best)) / head.labels.per_logit);
        return 1 / warp_sum(total);
    }

    __device__ Arcs arcs() const {
        if (!head.actions.n_classes) {
            int left = (int)score_of(best_label(false));
            return {left, (int)score_of(best_label(true))};
        }
        if (head.steps) return {score(head.actions, 0, false), score(head.actions, 1, false)};
        // Two classes would leave most lanes idle, so these share the units.
        const short* weights = (const short*)head.actions.weights;
        const int* bias = (const int*)head.actions.bias;
        int left = 0, right = 0;
        for (int unit = lane(); unit < width; unit += LANES) {
            left += integers()[unit] * weights[2 * unit];
            right += integers()[unit] * weights[2 * unit + 1];
        }
        left = warp_sum(left);
        return {bias[0] + left, bias[1] + warp_sum(right)};
    }
};
