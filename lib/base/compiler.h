/* Everything that the library and the tool ask of the compiler beyond C11. But for the public
 * headers, no other file uses a builtin, an attribute, a pragma or assembly.
 *
 * GCC and Clang, clang-cl included, share the first branch. The second is for cl.exe 19.39 (Visual
 * Studio 2022 17.9) or later. */
#ifndef TCB_BASE_COMPILER_H
#define TCB_BASE_COMPILER_H

#include "tcbmap/status.h"

#define TCB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TCB_LINE_ALIGNED _Alignas(64)
#define TCB_TYPEOF(expression) __typeof__(expression)
#define TCB_PRAGMA(text) _Pragma(#text)

/* Put before a loop. TCB_UNROLL is for short loops of a constant length, which it removes. */
#define TCB_UNROLL TCB_UNROLL_BY(16)

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define TCB_X86_64 1
#endif

/* With <stdatomic.h>. ThreadSanitizer does not support fences, and GCC warns of each. */
#ifdef __SANITIZE_THREAD__
#define TCB_ACQUIRE_FENCE() atomic_signal_fence(memory_order_acquire)
#else
#define TCB_ACQUIRE_FENCE() atomic_thread_fence(memory_order_acquire)
#endif

/* Bit scans, of a word that is not 0: the index of its lowest 1, and the 0s above its highest. */
static inline unsigned tcb_lowest_bit(uint64_t word);
static inline unsigned tcb_leading_zeros(uint64_t word);

static inline unsigned tcb_ones(uint64_t word);
static inline uint64_t tcb_reverse_bytes(uint64_t word);

/* Each stores the result, wrapped, and says whether it had to wrap. */
static inline bool tcb_add_overflows(int64_t a, int64_t b, int64_t *sum);
static inline bool tcb_mul_overflows(int64_t a, int64_t b, int64_t *product);

#if defined(__GNUC__) || defined(__clang__)

#define TCB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TCB_INLINE static inline __attribute__((always_inline))
#define TCB_NOINLINE __attribute__((noinline))
#define TCB_COLD __attribute__((cold))
/* For a function of a few instructions, which then takes one fetch. */
#define TCB_ON_CACHE_LINE __attribute__((aligned(64)))
#define TCB_RETURNS_NONNULL __attribute__((returns_nonnull))
#define TCB_AT_LOAD __attribute__((constructor)) /* these two are for POSIX only */
#define TCB_AT_UNLOAD __attribute__((destructor))
#define TCB_TARGET(features) __attribute__((target(features)))
#define TCB_UNROLL_BY(times) TCB_PRAGMA(GCC unroll times)
#define TCB_PREFETCH(address) __builtin_prefetch(address)
#define TCB_PREFETCH_TO_L2(address) __builtin_prefetch(address, 0, 2)

/* Hides from the optimizer how the vector in `variable` was computed. For x86. */
#define TCB_OPAQUE_VECTOR(variable) __asm__("" : "+v"(variable))

/* Between these, a later initializer of a member replaces an earlier one without a warning. */
#define TCB_BEGIN_OVERRIDES                                                                        \
    TCB_PRAGMA(GCC diagnostic push) TCB_PRAGMA(GCC diagnostic ignored "-Woverride-init")
#define TCB_END_OVERRIDES TCB_PRAGMA(GCC diagnostic pop)

/* GCC's plain "printf" means the target's, which on MinGW is not C99's. */
#ifdef __clang__
#define TCB_PRINTF(at, first) __attribute__((format(printf, at, first)))
#else
#define TCB_PRINTF(at, first) __attribute__((format(gnu_printf, at, first)))
#endif

TCB_INLINE unsigned tcb_lowest_bit(uint64_t word)
{
    return (unsigned)__builtin_ctzll(word);
}

TCB_INLINE unsigned tcb_leading_zeros(uint64_t word)
{
    return (unsigned)__builtin_clzll(word);
}

TCB_INLINE unsigned tcb_ones(uint64_t word)
{
    return (unsigned)__builtin_popcountll(word);
}

TCB_INLINE uint64_t tcb_reverse_bytes(uint64_t word)
{
    return __builtin_bswap64(word);
}

TCB_INLINE bool tcb_add_overflows(int64_t a, int64_t b, int64_t *sum)
{
    return __builtin_add_overflow(a, b, sum);
}

TCB_INLINE bool tcb_mul_overflows(int64_t a, int64_t b, int64_t *product)
{
    return __builtin_mul_overflow(a, b, product);
}

#ifdef TCB_X86_64
/* EAX, EBX, ECX and EDX of a leaf's first subleaf. __builtin_cpu_supports would need a run-time
 * library that clang-cl does not link. */
TCB_INLINE void tcb_cpuid(int leaf, int registers[4])
{
    int a, b, c, d;
    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(leaf), "c"(0));
    registers[0] = a, registers[1] = b, registers[2] = c, registers[3] = d;
}

/* The low half of XCR0: the registers that the system saves. It faults without OSXSAVE. */
TCB_INLINE uint32_t tcb_saved_registers(void)
{
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

#elif defined(_MSC_VER)

#include <intrin.h>
#include <stdlib.h>

/* Microsoft's headers declare this type for C++ only, where it is the same. */
typedef double max_align_t;

#define TCB_UNLIKELY(condition) (!!(condition))
#define TCB_INLINE static __forceinline
#define TCB_NOINLINE __declspec(noinline)
#define TCB_COLD
#define TCB_ON_CACHE_LINE
#define TCB_RETURNS_NONNULL
#define TCB_TARGET(features) /* any function may use any intrinsic */
#define TCB_UNROLL_BY(times)
#define TCB_OPAQUE_VECTOR(variable) (void)(variable)
#define TCB_BEGIN_OVERRIDES
#define TCB_END_OVERRIDES
#define TCB_PRINTF(at, first)

#if defined(TCB_X86_64) || defined(_M_IX86)
#define TCB_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define TCB_PREFETCH_TO_L2(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define TCB_PREFETCH(address) __prefetch(address)
#define TCB_PREFETCH_TO_L2(address) __prefetch(address)
#endif

/* Only 64-bit targets can scan 64 bits at once. */
TCB_INLINE unsigned tcb_lowest_bit(uint64_t word)
{
    unsigned long index;
#ifdef _WIN64
    _BitScanForward64(&index, word);
#else
    if (!_BitScanForward(&index, (uint32_t)word) && _BitScanForward(&index, (uint32_t)(word >> 32)))
        index += 32;
#endif
    return index;
}

TCB_INLINE unsigned tcb_leading_zeros(uint64_t word)
{
    unsigned long index;
#ifdef _WIN64
    _BitScanReverse64(&index, word);
#else
    if (_BitScanReverse(&index, (uint32_t)(word >> 32)))
        index += 32;
    else
        _BitScanReverse(&index, (uint32_t)word);
#endif
    return 63 - index;
}

/* __popcnt64 is always the instruction, which only /arch:AVX and above guarantee. */
TCB_INLINE unsigned tcb_ones(uint64_t word)
{
#if defined(TCB_X86_64) && defined(__AVX__)
    return (unsigned)__popcnt64(word);
#else
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (unsigned)((word + (word >> 4) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
#endif
}

TCB_INLINE uint64_t tcb_reverse_bytes(uint64_t word)
{
    return _byteswap_uint64(word);
}

TCB_INLINE bool tcb_add_overflows(int64_t a, int64_t b, int64_t *sum)
{
    *sum = (int64_t)((uint64_t)a + (uint64_t)b);
    return ((a ^ *sum) & (b ^ *sum)) < 0;
}

TCB_INLINE bool tcb_mul_overflows(int64_t a, int64_t b, int64_t *product)
{
    *product = (int64_t)((uint64_t)a * (uint64_t)b);
    return a == -1 ? b == INT64_MIN : a != 0 && *product / a != b;
}

#ifdef TCB_X86_64
TCB_INLINE void tcb_cpuid(int leaf, int registers[4])
{
    __cpuidex(registers, leaf, 0);
}

TCB_INLINE uint32_t tcb_saved_registers(void)
{
    return (uint32_t)_xgetbv(0);
}
#endif

#else
#error "tcbmap needs GCC, Clang or Microsoft's compiler"
#endif

/* Ends a list of AVX-512 features. In these versions of Clang the full-width registers are a
 * feature of their own, which some drivers, such as zig's, turn off. */
#if defined(__clang__) && __clang_major__ >= 18 && __clang_major__ < 22
#define TCB_512_BIT_REGISTERS ",evex512"
#else
#define TCB_512_BIT_REGISTERS ""
#endif

/* Returns the low half of the 128-bit product, and stores the high half. */
TCB_INLINE uint64_t tcb_mul_wide(uint64_t a, uint64_t b, uint64_t *high)
{
#if defined(__SIZEOF_INT128__)
    *high = (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#elif defined(_MSC_VER) && defined(_WIN64)
    *high = __umulh(a, b);
#else
    uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
    uint64_t one = (a >> 32) * b_low + (a_low * b_low >> 32);
    uint64_t other = a_low * (b >> 32) + (uint32_t)one;
    *high = (a >> 32) * (b >> 32) + (one >> 32) + (other >> 32);
#endif
    return a * b;
}

#endif
