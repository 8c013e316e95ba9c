/* A file format as the benchmark uses it. Each peer's adapter is a shared object that exports an
 * array of these as `stores`, so that the driver builds and runs without any of them. */
#ifndef BENCH_STORE_H
#define BENCH_STORE_H

#include <math.h>
#include <string.h>

#include "harness/system.h"
#include "tcbmap/types.h"

TCB_BEGIN_DECLS

/* The peers hold a bool as an I32 and a float as an F64. */
typedef enum kind { I32, I64, F64, STRING } kind;

typedef struct field {
    const char *name;
    size_t index;
    kind type;
} field;

typedef struct frame_column {
    field of;
    void *values;      /* int32_t, int64_t, double or tcb_string */
    uint8_t *presence; /* NULL if the column is not nullable */
} frame_column;

/* A table in memory, for a peer to write. */
typedef struct frame {
    const char *name;
    size_t rows;
    size_t column_count;
    frame_column *columns;
    const frame_column *key; /* unique I32 values to index, or NULL */
} frame;

enum { MAX_FIELDS = 3 };

/* What a format cannot do, or is not timed on, is NULL. Reads give a sum of digests. */
typedef struct store {
    const char *name;
    const char *extension; /* stores with the same one share their files */
    bool many_tables;      /* one file holds all tables, and `write` adds one to it */
    void (*write)(const frame *table, const char *path);
    void *(*open)(const char *path);
    void (*close)(void *file);
    uint64_t (*cell)(void *file, const field *column, size_t row);
    /* The cells of these rows in each of MAX_FIELDS columns. */
    uint64_t (*cells)(void *file, const field *columns, const uint32_t *rows, size_t count);
    uint64_t (*row)(void *file, const char *table, size_t row);
    double (*sum)(void *file, const field *column);
    /* The sum of the rows that hold these keys, all of which exist. */
    uint64_t (*find)(void *file, const field *key, const int32_t *keys, size_t count);
    /* As tcb_bitmap_list(). */
    size_t (*list_bits)(const uint8_t *bitmap, size_t first, size_t count, uint32_t *rows);
} store;

enum { ABSENT_DIGEST = 0x5EED };

static inline uint64_t digest_integer(int64_t value)
{
    return (uint64_t)value;
}

/* SQLite keeps neither NaN nor the sign of zero. */
static inline uint64_t digest_real(double value)
{
    uint64_t bits = ABSENT_DIGEST;
    value += 0.0;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The first byte is there so that every side must touch the text. */
static inline uint64_t digest_text(const char *data, size_t size)
{
    return size ? size + (uint8_t)data[0] : 0;
}

/* Exact for a sum of integers. Sums of reals depend on the order of adding, so they are rounded,
 * at a boundary that decimal data is unlikely to land on. */
static inline uint32_t digest_sum(double sum)
{
    if (fabs(sum) < 0x1p36)
        return (uint32_t)llround(sum + 0.2371);
    return (uint32_t)(digest_real((float)sum) >> 32);
}

TCB_END_DECLS

#endif
