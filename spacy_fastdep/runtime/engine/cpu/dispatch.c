#include "kernels.h"

#ifdef FD_X86
enum { EAX, EBX, ECX, EDX };

#ifdef FD_MSVC
#define read_leaf(registers, leaf) __cpuidex(registers, leaf, 0)
#define saved_state() _xgetbv(0)
#else
#include <cpuid.h>
#define read_leaf(r, leaf) __cpuid_count(leaf, 0, r[EAX], r[EBX], r[ECX], r[EDX])

static uint32_t saved_state(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

#define HAS(bits, wanted) (((bits) & (wanted)) == (wanted))

enum { OSXSAVE = 1 << 27, AVX = 1 << 28 };                         /* leaf 1, ECX */
enum { AVX2 = 1 << 5, AVX512F = 1 << 16, AVX512BW = 1 << 30 };     /* leaf 7, EBX */
enum { AVX512VNNI = 1 << 11 };                                     /* leaf 7, ECX */
enum { SAVES_256_BITS = 0x06, SAVES_512_BITS = 0xE6 };             /* XCR0 */

/* How many of AVX2, AVX-512 and VNNI run here. The operating system must save their registers. */
static int x86_level(void) {
    int registers[4];
    read_leaf(registers, 0);
    if (registers[EAX] < 7) return 0;
    read_leaf(registers, 1);
    if (!HAS(registers[ECX], OSXSAVE | AVX)) return 0;
    uint32_t saved = (uint32_t)saved_state();
    read_leaf(registers, 7);
    if (!HAS(saved, SAVES_256_BITS) || !HAS(registers[EBX], AVX2)) return 0;
    if (!HAS(saved, SAVES_512_BITS) || !HAS(registers[EBX], AVX512F | AVX512BW)) return 1;
    return HAS(registers[ECX], AVX512VNNI) ? 3 : 2;
}
#endif

const fd_kernels *fd_supported(int rank) {
#ifdef FD_X86
    int level = x86_level();
    if (level >= 3 && rank-- == 0) return &fd_avx512vnni;
    if (level >= 2 && rank-- == 0) return &fd_avx512;
    if (level >= 1 && rank-- == 0) return &fd_avx2;
#endif
#ifdef FD_NEON
    if (rank-- == 0) return &fd_neon;
#endif
    return rank == 0 ? &fd_scalar : NULL;
}
