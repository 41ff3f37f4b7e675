/* The vector operations that both AVX-512 kernels share. */
#include <immintrin.h>

#define LANES 32
typedef __m512i v16;
typedef __m512i v32;

#define load16(p) _mm512_load_si512((const void *)(p))
#define store16(p, x) _mm512_store_si512((void *)(p), x)
#define splat16 _mm512_set1_epi16
#define add16 _mm512_add_epi16
#define max16 _mm512_max_epi16
#define load32 load16
#define store32 store16
#define splat32 _mm512_set1_epi32
#define add32 _mm512_add_epi32
#define max32 _mm512_max_epi32
/* The minimum is unsigned because the absolute value of -32768 is itself. */
#define clamped_magnitude(x) \
    _mm512_slli_epi16(_mm512_min_epu16(_mm512_abs_epi16(x), splat16(FD_QUARTIC_LIMIT)), 2)
#define square_q15(x) _mm512_mulhrs_epi16(x, x)
#define BYTE_VECTORS 4
#define splat_pair(p) splat32(fd_pair_bits(p))
#define equal32 _mm512_cmpeq_epi32_mask
#define nonzero_pairs(x) _mm512_test_epi32_mask(x, x)
#define total32 _mm512_reduce_add_epi32
#define greatest32 _mm512_reduce_max_epi32
