/* A linear layer in bytes, for a CPU with AVX2 and no VNNI. oneDNN widens every pair of products to
 * 32 bits there. This adds 32 of them in 16 bits first, which takes half the multiplications. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "compiler.h"

/* Each block of inputs gives two sums: of the first two of every four, and of the last two. A sum is
 * at most the product of its inputs' and weights' norms, so these limits keep it within 16 bits,
 * with room for rounding. */
enum { FD_BLOCK = 64, FD_INPUT_NORM = 253, FD_WEIGHT_NORM = 125 };
enum { FD_ROWS = 6, FD_COLUMNS = 16, FD_CHUNK = 10 * FD_ROWS };

#ifdef FD_X86
#include <immintrin.h>

#define TARGET FD_TARGET("avx2")

TARGET static float greatest_root(__m256 squares) {
    float values[8], greatest = 1e-30f;
    _mm256_storeu_ps(values, squares);
    for (int i = 0; i < 8; i++) greatest = values[i] > greatest ? values[i] : greatest;
    return sqrtf(greatest);
}

/* To bytes in which 128 is zero. Returns what one unit is worth. */
TARGET static float round_row(uint8_t *restrict out, const float *values, const float *scales,
                              size_t width) {
    __m256 sizes = _mm256_setzero_ps(), norms = sizes;
    for (size_t block = 0; block < width; block += FD_BLOCK) {
        __m256 sums = _mm256_setzero_ps();
        for (size_t at = block; at < block + FD_BLOCK; at += 8) {
            __m256 one = _mm256_mul_ps(_mm256_loadu_ps(values + at), _mm256_loadu_ps(scales + at));
            one = _mm256_mul_ps(one, one);
            sizes = _mm256_max_ps(sizes, one);
            sums = _mm256_add_ps(sums, one);
        }
        sums = _mm256_add_ps(sums, _mm256_permute2f128_ps(sums, sums, 1));
        norms = _mm256_max_ps(norms, _mm256_hadd_ps(sums, sums));
    }
    const float size = greatest_root(sizes);
    const float step = size / fminf(floorf(FD_INPUT_NORM * size / greatest_root(norms)), 127);
    const float per_step = 1 / step;
    for (size_t at = 0; at < width; at++)
        out[at] = (uint8_t)(int32_t)(values[at] * scales[at] * per_step + 128.5f);
    return step;
}

/* Each block of weights starts with what cancels the inputs' 128. Sums may wrap on the way. */
TARGET static void multiply_tile(__m256i totals[FD_ROWS][2], const uint8_t *bytes,
                                 const __m256i *weights, size_t n_in) {
    memset(totals, 0, sizeof(__m256i[FD_ROWS][2]));
    for (size_t block = 0; block < n_in; block += FD_BLOCK) {
        __m256i sums[FD_ROWS][2];
        FD_UNROLL for (int r = 0; r < FD_ROWS; r++)
            FD_UNROLL for (int v = 0; v < 2; v++) sums[r][v] = _mm256_loadu_si256(weights + v);
        weights += 2;
        FD_KEEP_LOOP for (size_t at = block; at < block + FD_BLOCK; at += 4, weights += 2) {
            __m256i columns[2] = {_mm256_loadu_si256(weights), _mm256_loadu_si256(weights + 1)};
            FD_UNROLL for (int r = 0; r < FD_ROWS; r++) {
                int32_t four;
                memcpy(&four, bytes + r * n_in + at, 4);
                FD_UNROLL for (int v = 0; v < 2; v++)
                    sums[r][v] = _mm256_add_epi16(
                        sums[r][v], _mm256_maddubs_epi16(_mm256_set1_epi32(four), columns[v]));
            }
        }
        FD_UNROLL for (int r = 0; r < FD_ROWS; r++)
            FD_UNROLL for (int v = 0; v < 2; v++)
                totals[r][v] = _mm256_add_epi32(
                    totals[r][v], _mm256_madd_epi16(sums[r][v], _mm256_set1_epi16(1)));
    }
}

/* `bytes` has room for FD_CHUNK rows, which stay in the cache while the weights go by. */
TARGET static void fd_linear(float *out, const float *inputs, const float *scales,
                             const int8_t *weights, const float *steps, const float *bias,
                             uint8_t *bytes, size_t n_rows, size_t n_in, size_t n_out) {
    float row_steps[FD_CHUNK];
    __m256i totals[FD_ROWS][2];
    for (size_t first = 0; first < n_rows; first += FD_CHUNK) {
        size_t count = n_rows - first < FD_CHUNK ? n_rows - first : FD_CHUNK;
        for (size_t row = 0; row < count; row++)
            row_steps[row] = round_row(bytes + row * n_in, inputs + (first + row) * n_in, scales, n_in);
        for (size_t column = 0; column < n_out; column += FD_COLUMNS) {
            const int8_t *own = weights + column * (n_in + 4 * n_in / FD_BLOCK);
            for (size_t row = 0; row < count; row++) {
                if (row % FD_ROWS == 0) {
                    for (size_t next = row; next < row + FD_ROWS && next < count; next++)
                        fd_prefetch(out + (first + next) * n_out + column + FD_COLUMNS - 1);
                    multiply_tile(totals, bytes + row * n_in, (const __m256i *)own, n_in);
                }
                for (size_t v = 0, at = column; v < 2; v++, at += 8) {
                    __m256 unit = _mm256_mul_ps(_mm256_loadu_ps(steps + at), _mm256_set1_ps(row_steps[row]));
                    __m256 sums = _mm256_mul_ps(_mm256_cvtepi32_ps(totals[row % FD_ROWS][v]), unit);
                    _mm256_storeu_ps(out + (first + row) * n_out + at,
                                     _mm256_add_ps(sums, _mm256_loadu_ps(bias + at)));
                }
            }
        }
    }
}
#else
#define fd_linear(...) ((void)0)
#endif
