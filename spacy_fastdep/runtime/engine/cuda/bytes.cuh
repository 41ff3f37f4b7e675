// A layer of 8-bit weights over signed bytes.
#pragma once
#include "floats.cuh"

struct ByteLayer {
    const int* weights;  // (inputs / 4, outputs), with four inputs' bytes in each
    const float* scales;
    const float* bias;
    int n_outputs;

    // Over `count` inputs, from the one numbered `first`.
    __device__ int product(int output, int first, int count, const signed char* inputs) const {
        const int* column = weights + (long long)(first / 4) * n_outputs + output;
        int sum = 0;
#pragma unroll 4
        for (int four = 0; four < count / 4; four++)
            sum = __dp4a(((const int*)inputs)[four], column[four * n_outputs], sum);
        return sum;
    }

    __device__ float value(int output, int sum) const {
        return (float)sum * scales[output] + bias[output];
    }
};

__device__ inline short narrowed(float value) {
    return (int)(clamped(value, 32767) + 32768.5f) - 32768;
}
