// Enough of CUDA to run kernels of one warp a block on the host.
//
// Each lane is a fiber, and runs alone as far as the next warp operation. The lanes take their
// turns upwards in one block and downwards in the next, so a missing __syncwarp shows.
#include <math.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include <functional>
#include <tuple>

// CuPy compiles with -ftz=true, so tiny floats count as zero. Only x86 is set to do likewise.
#ifdef __SSE__
#include <xmmintrin.h>
#else
#define _mm_getcsr() 0
#define _mm_setcsr(flags) (void)(flags)
#endif

#define __device__
#define __global__
#define __shared__

constexpr int SHARED_BYTES = 64 * 1024;
long long shared_memory[SHARED_BYTES / 8];
static struct { unsigned x; } threadIdx, blockIdx;

namespace emulator {

constexpr int N_LANES = 32, STACK_BYTES = 1 << 16, GUARD_BYTES = 1024, SPOILT = 0x7f, ENDED = -1;

static jmp_buf scheduler, lanes[N_LANES];
static std::function<void()> kernel;
// What each lane gave to a warp operation. A lane may give its next before others have read.
static long long given[2][N_LANES];
static int turn, line_reached[N_LANES];

static void pause(int line) {
    line_reached[threadIdx.x] = line;
    if (!_setjmp(lanes[threadIdx.x])) _longjmp(scheduler, 1);
}

static void run_lane() {
    for (;;) {
        pause(ENDED);
        kernel();
    }
}

__attribute__((noinline)) static void enter(int lane, ucontext_t* fresh) {
    threadIdx.x = lane;
    if (_setjmp(scheduler)) return;
    if (fresh) setcontext(fresh);
    _longjmp(lanes[lane], 1);
}

static void start_lanes() {
    alignas(64) static char stacks[N_LANES][STACK_BYTES + 256];
    for (int lane = 0; lane < N_LANES; lane++) {
        ucontext_t context;
        getcontext(&context);
        context.uc_stack = {stacks[lane], 0, STACK_BYTES};
        makecontext(&context, run_lane, 0);
        enter(lane, &context);
    }
}

static const char* run_block(int shared_bytes) {
    char* shared = (char*)shared_memory;
    memset(shared, SPOILT, shared_bytes + GUARD_BYTES);
    do {
        turn ^= 1;
        for (int i = 0; i < N_LANES; i++) enter(blockIdx.x % 2 ? N_LANES - 1 - i : i, nullptr);
        for (int line : line_reached)
            if (line != line_reached[0]) return "the lanes diverge at a warp operation";
    } while (line_reached[0] != ENDED);
    for (int i = 0; i < GUARD_BYTES; i++)
        if (shared[shared_bytes + i] != SPOILT) return "it writes past its shared memory";
    return nullptr;
}

template <typename... Parameters>
const char* launch(void (*function)(Parameters...), unsigned n_blocks, int shared_bytes,
                   int n_values, const char** values, const int* sizes) {
    const int wanted[] = {sizeof(Parameters)...};
    if (n_values != sizeof...(Parameters) || memcmp(sizes, wanted, sizeof wanted))
        return "the arguments differ in number or size from the parameters";
    std::tuple<Parameters...> arguments;
    std::apply([&](auto&... each) { (memcpy(&each, *values++, sizeof each), ...); }, arguments);
    kernel = [&] { std::apply(function, arguments); };
    start_lanes();
    const unsigned usual_floats = _mm_getcsr();
    _mm_setcsr(usual_floats | 0x8040);
    const char* fault = nullptr;
    for (blockIdx.x = 0; blockIdx.x < n_blocks && !fault; blockIdx.x++)
        fault = run_block(shared_bytes);
    _mm_setcsr(usual_floats);
    return fault;
}

template <typename Value>
const long long* exchange(int line, unsigned mask, Value value) {
    long long* all = given[turn];
    all[threadIdx.x] = 0;
    memcpy(&all[threadIdx.x], &value, sizeof value);
    pause(mask == 0xffffffffu ? line : line + 100000 * (1 + threadIdx.x));
    return all;
}

template <typename Value>
Value shuffle_xor(int line, unsigned mask, Value value, int gap) {
    memcpy(&value, &exchange(line, mask, value)[threadIdx.x ^ gap], sizeof value);
    return value;
}

static unsigned ballot(int line, unsigned mask, bool vote) {
    const long long* all = exchange(line, mask, vote);
    unsigned votes = 0;
    for (int lane = 0; lane < N_LANES; lane++) votes |= (unsigned)all[lane] << lane;
    return votes;
}

}  // namespace emulator

#define __syncwarp() emulator::pause(__LINE__)
#define __shfl_xor_sync(...) emulator::shuffle_xor(__LINE__, __VA_ARGS__)
#define __ballot_sync(...) emulator::ballot(__LINE__, __VA_ARGS__)
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

static inline int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += (signed char)(a >> shift) * (signed char)(b >> shift);
    return sum;
}

#define LAUNCHER(name)                                                                      \
    extern "C" const char* launch_##name(unsigned n_blocks, int shared_bytes, int n_values, \
                                         const char** values, const int* sizes) {           \
        return emulator::launch(name, n_blocks, shared_bytes, n_values, values, sizes);     \
    }
