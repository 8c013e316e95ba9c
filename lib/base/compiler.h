/* What the library asks of the compiler beyond C11. */
#ifndef TCB_BASE_COMPILER_H
#define TCB_BASE_COMPILER_H

#define TCB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TCB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TCB_INLINE static inline __attribute__((always_inline))
#define TCB_NOINLINE __attribute__((noinline))
#define TCB_COLD __attribute__((cold))
#define TCB_PREFETCH(address) __builtin_prefetch(address)

/* GCC's plain "printf" means the target's, which on MinGW is not C99's. */
#ifdef __clang__
#define TCB_PRINTF(at, first) __attribute__((format(printf, at, first)))
#else
#define TCB_PRINTF(at, first) __attribute__((format(gnu_printf, at, first)))
#endif

#define TCB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
