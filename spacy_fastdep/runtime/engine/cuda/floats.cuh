// float_reference.py, operation for operation. Compile with --fmad=false, or it rounds otherwise.
#pragma once

// In the order of ACTIVATIONS in storage/settings.py.
enum { IDENTITY, QUADRATIC, CUBIC, QUARTIC, QUINTIC, SEXTIC, RELU, TANH, SIGMOID, TANH_CUBE };

__device__ inline float clamped(float x, float limit) { return fminf(fmaxf(x, -limit), limit); }

__device__ inline float fast_tanh(float x) {
    x = clamped(x, 4.97f);
    float s = x * x;
    return x * (((s + 378.0f) * s + 17325.0f) * s + 135135.0f) /
           (((28.0f * s + 3150.0f) * s + 62370.0f) * s + 135135.0f);
}

__device__ inline float fast_sigmoid(float x) { return 0.5f + 0.5f * fast_tanh(0.5f * x); }

__device__ inline float activated(float x, int activation) {
    if (activation == RELU) return fmaxf(x, 0.0f);
    if (activation == TANH) return fast_tanh(x);
    if (activation == SIGMOID) return fast_sigmoid(x);
    if (activation == TANH_CUBE) return fast_tanh(x * x * x + x);
    float power = x;
    for (int exponent = IDENTITY; exponent < activation; exponent++) power *= x;
    return power;
}
