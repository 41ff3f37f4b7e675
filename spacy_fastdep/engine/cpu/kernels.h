/* The engine's integer arithmetic, behind one table of functions per instruction set.
 *
 * Every implementation gives identical results. Widths are multiples of 32, class counts
 * are multiples of 16, and vectors are 64-byte aligned. The caller's weights are scaled so
 * that no 32-bit sum overflows. */
#ifndef FASTDEP_KERNELS_H
#define FASTDEP_KERNELS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__) && defined(__x86_64__)
#define FD_X86 1
#elif defined(__GNUC__) && defined(__aarch64__)
#define FD_NEON 1
#endif

#ifdef __GNUC__
#define fd_prefetch(address) __builtin_prefetch(address, 0, 2)
#else
#define fd_prefetch(address) ((void)(address))
#endif

#define FD_QUARTIC_LIMIT 8191

/* Two neighbouring units as one 32-bit lane. */
static inline int32_t fd_pair_bits(const int16_t *pair) {
    int32_t bits;
    memcpy(&bits, pair, sizeof bits);
    return bits;
}

typedef struct {
    const char *name;
    /* out = start + the rows that begin at table + offsets[i], wrapping at 16 bits. */
    void (*sum_rows)(int16_t *out, const int16_t *start, const int16_t *table,
                     const uint32_t *offsets, int n_rows, int width);
    void (*relu)(int16_t *units, int width);
    /* Four times min(|x|, FD_QUARTIC_LIMIT), squared twice in rounded Q15. */
    void (*quartic)(int16_t *units, int width);
    /* The products of units with weights[2][width]. */
    void (*dot_pair)(int32_t *out, const int16_t *units, const int16_t *weights, int width);
    /* out = bias + units . weights, with weights laid out as [width / 2][n_classes][2]. */
    void (*score)(int32_t *out, const int16_t *units, const int16_t *weights,
                  const int32_t *bias, int width, int n_classes);
    /* The same, but quicker where most units are zero. */
    void (*score_sparse)(int32_t *out, const int16_t *units, const int16_t *weights,
                         const int32_t *bias, int width, int n_classes);
    /* The first index of the greatest score. */
    int (*argmax)(const int32_t *scores, int n_classes);
} fd_kernels;

extern const fd_kernels fd_scalar, fd_avx2, fd_avx512, fd_neon;

/* The kernels that this CPU can run, fastest first; NULL past the last. */
const fd_kernels *fd_supported(int rank);

#endif
