#include "kernels.h"

const fd_kernels *fd_supported(int rank) {
#ifdef FD_X86
    /* These also check that the operating system saves the wide registers. */
    __builtin_cpu_init();
    int has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
    if (has_avx512 && __builtin_cpu_supports("avx512vnni") && rank-- == 0) return &fd_avx512vnni;
    if (has_avx512 && rank-- == 0) return &fd_avx512;
    if (__builtin_cpu_supports("avx2") && rank-- == 0) return &fd_avx2;
#endif
#ifdef FD_NEON
    if (rank-- == 0) return &fd_neon;
#endif
    return rank == 0 ? &fd_scalar : NULL;
}
