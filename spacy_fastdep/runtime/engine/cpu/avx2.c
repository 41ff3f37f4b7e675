#include "kernels.h"

#ifdef FD_X86
#include <immintrin.h>

#define TARGET FD_TARGET("avx2")
#define LANES 16
typedef __m256i v16;
typedef __m256i v32;

#define load16(p) _mm256_load_si256((const __m256i *)(p))
#define store16(p, x) _mm256_store_si256((__m256i *)(p), x)
#define splat16 _mm256_set1_epi16
#define add16 _mm256_add_epi16
#define max16 _mm256_max_epi16
#define load32 load16
#define store32 store16
#define splat32 _mm256_set1_epi32
#define add32 _mm256_add_epi32
#define max32 _mm256_max_epi32
/* The minimum is unsigned because the absolute value of -32768 is itself. */
#define clamped_magnitude(x) \
    _mm256_slli_epi16(_mm256_min_epu16(_mm256_abs_epi16(x), splat16(FD_QUARTIC_LIMIT)), 2)
#define square_q15(x) _mm256_mulhrs_epi16(x, x)
#define add_products(sums, x, y) add32(sums, _mm256_madd_epi16(x, y))
#define add_byte_products(sums, x, y) add_products(sums, _mm256_maddubs_epi16(x, y), splat16(1))
#define BYTE_VECTORS 2
#define splat_pair(p) splat32(fd_pair_bits(p))
#define equal32(x, y) _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(x, y)))
#define nonzero_pairs(x) (equal32(x, splat32(0)) ^ 0xFF)

#define ACROSS_LANES(name, combine)                                                        \
    TARGET static inline int32_t name(v32 x) {                                             \
        __m128i half = combine(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1)); \
        half = combine(half, _mm_shuffle_epi32(half, 0x4E));                               \
        return _mm_cvtsi128_si32(combine(half, _mm_shuffle_epi32(half, 0xB1)));            \
    }
ACROSS_LANES(total32, _mm_add_epi32)
ACROSS_LANES(greatest32, _mm_max_epi32)

#include "vector_kernels.h"

const fd_kernels fd_avx2 = KERNEL_TABLE("avx2");
#endif
