#include "kernels.h"

#ifdef FD_NEON
#include <arm_neon.h>

#define TARGET
#define LANES 8
typedef int16x8_t v16;
typedef int32x4_t v32;

#define load16 vld1q_s16
#define store16 vst1q_s16
#define splat16 vdupq_n_s16
#define max16 vmaxq_s16
#define load32 vld1q_s32
#define store32 vst1q_s32
#define splat32 vdupq_n_s32
#define add32 vaddq_s32
#define max32 vmaxq_s32
#define clamped_magnitude(x) vshlq_n_s16(vminq_s16(vqabsq_s16(x), splat16(FD_QUARTIC_LIMIT)), 2)
#define square_q15(x) vqrdmulhq_s16(x, x)
#define splat_pair(p) vreinterpretq_s16_s32(splat32(fd_pair_bits(p)))
#define total32 vaddvq_s32
#define greatest32 vmaxvq_s32

/* Unsigned, because GCC treats overflow in the signed form as undefined. */
static inline v16 add16(v16 x, v16 y) {
    return vreinterpretq_s16_u16(vaddq_u16(vreinterpretq_u16_s16(x), vreinterpretq_u16_s16(y)));
}

static inline v32 add_products(v32 sums, v16 x, v16 y) {
    v32 low = vmull_s16(vget_low_s16(x), vget_low_s16(y));
    return add32(sums, vpaddq_s32(low, vmull_high_s16(x, y)));
}

/* NEON has no product of unsigned and signed bytes, so x is split as (x - 128) + 128. */
static inline v32 add_byte_products(v32 sums, v16 x, v16 y) {
    int8x16_t centred = veorq_s8(vreinterpretq_s8_s16(x), vdupq_n_s8(-128));
    int8x16_t weights = vreinterpretq_s8_s16(y);
    v16 low = vmull_s8(vget_low_s8(centred), vget_low_s8(weights));
    v16 pairs = vpaddq_s16(low, vmull_high_s8(centred, weights));
    return vpadalq_s16(sums, vmlaq_n_s16(pairs, vpaddlq_s8(weights), 128));
}
#define BYTE_VECTORS 4

static inline uint32_t equal32(v32 x, v32 y) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vceqq_s32(x, y), vld1q_u32(bits)));
}

#define nonzero_pairs(x) (equal32(vreinterpretq_s32_s16(x), splat32(0)) ^ 0xF)

#include "vector_kernels.h"

const fd_kernels fd_neon = KERNEL_TABLE("neon");
#endif
