/* What GCC, Clang and MSVC spell differently. Any other compiler gets the scalar kernels. */
#ifndef FASTDEP_COMPILER_H
#define FASTDEP_COMPILER_H

#include <stdint.h>

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))

#ifdef __x86_64__
#define FD_X86 1
#else
#define FD_NEON 1
#endif

#define FD_TARGET(features) __attribute__((target(features)))
#define FD_ALWAYS_INLINE inline __attribute__((always_inline))
#define FD_UNROLL _Pragma("GCC unroll 12")
#define FD_OPAQUE(value) __asm__ volatile("" : "+r"(value))
#define fd_lowest_bit __builtin_ctzll

/* GCC deletes a function that does nothing but __builtin_prefetch. */
#if defined(__clang__)
#define fd_prefetch(address) __builtin_prefetch(address, 0, 2)
#elif defined(FD_X86)
#define fd_prefetch(address) __asm__ volatile("prefetcht1 %a0" : : "p"(address))
#else
#define fd_prefetch(address) __asm__ volatile("prfm pldl2keep, [%0]" : : "r"(address))
#endif

/* Not clang-cl, whose headers hide the instructions that the command line leaves out. */
#elif defined(_MSC_VER) && defined(_M_X64) && !defined(_M_ARM64EC) && !defined(__clang__)

#include <intrin.h>

#define FD_X86 1
#define FD_MSVC 1

/* MSVC allows any intrinsic anywhere. */
#define FD_TARGET(features)
#define FD_ALWAYS_INLINE __forceinline
#define FD_UNROLL
#define FD_OPAQUE(value) ((void)0)
#define fd_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)

static inline int fd_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}

#else
#define fd_prefetch(address) ((void)(address))
#endif

/* For what threads share. A load sees all that was written before the swap that it reads. */
#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define fd_load(at) ((uint64_t)*(const volatile __int64 *)(at))
#define fd_add(at, amount) ((uint64_t)_InterlockedExchangeAdd64((__int64 *)(at), (__int64)(amount)))
static inline int fd_swap(uint64_t *at, uint64_t old, uint64_t value) {
    return _InterlockedCompareExchange64((__int64 *)at, (__int64)value, (__int64)old) == (__int64)old;
}
#else
#define fd_load(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)
#define fd_add(at, amount) __atomic_fetch_add(at, amount, __ATOMIC_RELAXED)
static inline int fd_swap(uint64_t *at, uint64_t old, uint64_t value) {
    return __atomic_compare_exchange_n(at, &old, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}
#endif

/* GCC would unroll a short loop first, and then fail to vectorise it. */
#if defined(__GNUC__) && !defined(__clang__)
#define FD_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define FD_KEEP_LOOP
#endif

/* MSVC has no flag for this, and before 2022 /fp:precise could fuse a multiply and an add. */
#ifdef _MSC_VER
#pragma fp_contract(off)
#endif

#endif
