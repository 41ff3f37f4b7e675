#include "kernels.h"

#ifdef FD_X86
#include "avx512_operations.h"

/* The tests define this themselves, to run the file on emulated instructions. */
#ifndef TARGET
#define TARGET FD_TARGET("avx512f,avx512bw")
#endif
#define add_products(sums, x, y) add32(sums, _mm512_madd_epi16(x, y))
#define add_byte_products(sums, x, y) add_products(sums, _mm512_maddubs_epi16(x, y), splat16(1))

#include "vector_kernels.h"

const fd_kernels fd_avx512 = KERNEL_TABLE("avx512");
#endif
