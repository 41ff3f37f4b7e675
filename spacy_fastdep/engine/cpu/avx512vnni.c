/* AVX-512 with an instruction that multiplies and adds four bytes at once, for the BiLSTM. */
#include "kernels.h"

#ifdef FD_X86
#include "avx512_operations.h"

#ifdef TARGET
#define add_byte_products _mm512_dpbusd_epi32
#else
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni")))
/* With the intrinsic, GCC copies every accumulator twice a step, which cancels the gain. */
TARGET static inline v32 add_byte_products(v32 sums, v16 x, v16 y) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(x), "v"(y));
    return sums;
}
#endif

#include "vector_kernels.h"

const fd_kernels fd_avx512vnni = KERNEL_TABLE("avx512vnni");
#endif
