/* AVX-512 with instructions that multiply and add in one. */
#include "kernels.h"

#ifdef FD_X86
#include "avx512_operations.h"

#ifdef FD_MSVC
#define TARGET
#endif

#ifdef TARGET
#define add_products _mm512_dpwssd_epi32
#define add_byte_products _mm512_dpbusd_epi32
#else
#define TARGET FD_TARGET("avx512f,avx512bw,avx512vnni")
/* With the intrinsics, GCC copies every accumulator twice a step, which cancels the gain. */
#define ACCUMULATE(name, instruction)                                  \
    TARGET static inline v32 name(v32 sums, v16 x, v16 y) {            \
        __asm__(instruction " %2, %1, %0" : "+v"(sums) : "v"(x), "v"(y)); \
        return sums;                                                   \
    }
ACCUMULATE(add_products, "vpdpwssd")
ACCUMULATE(add_byte_products, "vpdpbusd")
#endif

#include "vector_kernels.h"

const fd_kernels fd_avx512vnni = KERNEL_TABLE("avx512vnni");
#endif
