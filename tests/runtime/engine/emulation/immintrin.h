/* Stands in for the compiler's header, so that avx512.c runs on any x86-64 CPU. */
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Older releases of SIMDe lack the reductions. */
static inline int32_t reduce_lanes(__m512i x, int is_sum) {
    int32_t lanes[16];
    memcpy(lanes, &x, sizeof lanes);
    for (int i = 1; i < 16; i++)
        lanes[0] = is_sum ? lanes[0] + lanes[i] : lanes[i] > lanes[0] ? lanes[i] : lanes[0];
    return lanes[0];
}
#undef _mm512_reduce_add_epi32
#undef _mm512_reduce_max_epi32
#define _mm512_reduce_add_epi32(x) reduce_lanes(x, 1)
#define _mm512_reduce_max_epi32(x) reduce_lanes(x, 0)

/* They also give this alias the wrong arguments. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
