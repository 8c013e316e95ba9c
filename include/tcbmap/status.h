/* Statuses and errors. */
#ifndef TCBMAP_STATUS_H
#define TCBMAP_STATUS_H

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tcbmap hands out little-endian values in place, so it needs a little-endian target"
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#ifdef __cplusplus
#define TCB_BEGIN_DECLS extern "C" {
#define TCB_END_DECLS }
#else
#define TCB_BEGIN_DECLS
#define TCB_END_DECLS
#endif
/* clang-format on */

/* On Windows, one declaration serves the DLL and the static library alike. */
#ifndef TCB_API
#if defined(__GNUC__) && !defined(_WIN32)
#define TCB_API __attribute__((visibility("default")))
#else
#define TCB_API
#endif
#endif

/* The library exports one copy of each inline function. Under GNU89's rules for `inline`, every
 * file that includes these headers would export its own. */
#if defined(__GNUC_GNU_INLINE__) && !defined(__cplusplus)
#define TCB_API_INLINE static inline
#else
#define TCB_API_INLINE TCB_API inline
#endif

/* GCC 12 refuses to force a function into one with a target("arch=...") attribute. A program that
 * reads cells in such a function defines TCB_ALWAYS_INLINE as nothing. */
#ifndef TCB_ALWAYS_INLINE
#ifdef __GNUC__
#define TCB_ALWAYS_INLINE __attribute__((always_inline))
#else
#define TCB_ALWAYS_INLINE
#endif
#endif

#ifdef __GNUC__
#define TCB_MUST_CHECK __attribute__((warn_unused_result))
#define TCB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define TCB_MUST_CHECK
#define TCB_LIKELY(condition) (!!(condition))
#endif

TCB_BEGIN_DECLS

/* Negative statuses are errors; the others are answers. */
typedef enum tcb_status {
    TCB_OK = 0,
    TCB_ABSENT = 1, /* the item has no value, or no row matches */
    TCB_END = 2,    /* a walk has nothing more to give */

    TCB_ERR_IO = -1,
    TCB_ERR_NOT_TCB = -2,
    TCB_ERR_UNSUPPORTED = -3, /* a version, flag or column that this library does not know */
    TCB_ERR_CORRUPT = -4,
    TCB_ERR_KEY = -5, /* a key or a MAC is missing or wrong */
    TCB_ERR_LIMIT = -6,
    TCB_ERR_MEMORY = -7,
    TCB_ERR_TYPE = -8,
    TCB_ERR_RANGE = -9,
    TCB_ERR_ARGUMENT = -10,  /* the call itself is wrong */
    TCB_ERR_SCHEMA = -11,    /* a schema is malformed or contradicts the file */
    TCB_ERR_NOT_FOUND = -12, /* no such column or table */
    TCB_ERR_DUPLICATE = -13, /* a key that should be unique is not */
    TCB_ERR_STALE = -14      /* the file has changed; open it again */
} tcb_status;

#define TCB_NO_OFFSET UINT64_MAX

/* Written only when a call fails. The message may quote names from the file, so escape it
 * before showing it on a terminal. */
typedef struct tcb_error {
    tcb_status status;
    int32_t tag;       /* the column at fault, or 0 */
    uint64_t offset;   /* the byte of the table at fault, or TCB_NO_OFFSET */
    char message[400]; /* one terminated line of UTF-8 that names the column and the byte */
    int system_error;  /* the errno behind a TCB_ERR_IO, or 0 */
    uint64_t reserved[4];
} tcb_error;

/* A few words for a status, such as "corrupt data". Never NULL. */
TCB_API const char *tcb_status_text(tcb_status status);

#define TCB_VERSION "0.2.0"

/* The TCB_VERSION of the library in use. */
TCB_API const char *tcb_version(void);

/* The kernels in use: "avx512", "avx2", "neon" or "portable". The best are chosen on first use,
 * unless TCB_KERNELS in the environment names others that the processor can run. */
TCB_API const char *tcb_kernel_name(void);

TCB_END_DECLS

#endif
