#include "loops.h"

#include "stores/store.h"

/* A loop is written once, with the type as an argument, and compiled for each type. */
#define SPECIALISED __attribute__((always_inline)) static inline
#define FOR_TYPE(as, loop, ...)                                                                    \
    ((as) == TCB_AS_BOOL  ? loop(TCB_AS_BOOL, __VA_ARGS__)                                         \
     : (as) == TCB_AS_I32 ? loop(TCB_AS_I32, __VA_ARGS__)                                          \
     : (as) == TCB_AS_I64 ? loop(TCB_AS_I64, __VA_ARGS__)                                          \
     : (as) == TCB_AS_F64 ? loop(TCB_AS_F64, __VA_ARGS__)                                          \
                          : loop(TCB_AS_STRING, __VA_ARGS__))

enum { BATCH = 2048, LANES = 32 };

static struct {
    _Alignas(64) tcb_value values[BATCH];
    uint8_t presence[BATCH / 8];
} batch;

SPECIALISED uint64_t digest_at(tcb_ctype as, const void *values, size_t index)
{
    if (as == TCB_AS_STRING) {
        tcb_string string = ((const tcb_string *)values)[index];
        return digest_text(string.data, string.size);
    }
    if (as == TCB_AS_BOOL)
        return ((const uint8_t *)values)[index];
    if (as == TCB_AS_I32)
        return ((const uint32_t *)values)[index];
    uint64_t bits;
    memcpy(&bits, (const uint8_t *)values + index * sizeof bits, sizeof bits);
    return bits;
}

SPECIALISED uint64_t flat_digest_at(tcb_ctype as, flat_column flat, size_t row)
{
    if (as == TCB_AS_STRING) {
        const uint32_t *offsets = flat.values;
        return digest_text(flat.text + offsets[row], offsets[row + 1] - offsets[row]);
    }
    if (as == TCB_AS_BOOL)
        return ((const uint8_t *)flat.values)[row / 8] >> row % 8 & 1U;
    return digest_at(as, flat.values, row);
}

/* The bits after the last are zero. */
static uint64_t count_bits(const uint8_t *bits, size_t count)
{
    size_t size = (count + 7) / 8;
    uint64_t total = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bits + at, sizeof word);
        total += (uint64_t)__builtin_popcountll(word);
    }
    for (; at < size; at++)
        total += (uint64_t)__builtin_popcount(bits[at]);
    return total;
}

static uint64_t digest_absent(const uint8_t *presence, size_t count)
{
    return presence ? (count - count_bits(presence, count)) * ABSENT_DIGEST : 0;
}

SPECIALISED uint64_t digest_batch(tcb_ctype as, const uint8_t *presence, size_t count)
{
    uint64_t total = digest_absent(presence, count);
    for (size_t i = 0; i < count; i++)
        total += digest_at(as, batch.values, i);
    return total;
}

SPECIALISED uint64_t get_each(tcb_ctype as, const tcb_column *column, const uint32_t *rows,
                              size_t count)
{
    uint64_t total = 0;
    tcb_error *error = &failure;
    for (size_t i = 0; i < count; i++) {
        union {
            tcb_value value;
            uint32_t u32;
        } cell = {.value.uuid = {{0}}};
        tcb_value *value = &cell.value;
        tcb_status status =
            as == TCB_AS_BOOL  ? tcb_get_bool(column, rows[i], &value->boolean, error)
            : as == TCB_AS_I32 ? tcb_get_i32(column, rows[i], &value->i32, error)
            : as == TCB_AS_I64 ? tcb_get_i64(column, rows[i], &value->i64, error)
            : as == TCB_AS_F64 ? tcb_get_f64(column, rows[i], &value->f64, error)
                               : tcb_get_string(column, rows[i], &value->string, error);
        total += must(status) == TCB_ABSENT ? ABSENT_DIGEST : digest_at(as, &cell, 0);
    }
    return total;
}

SPECIALISED uint64_t load_each(tcb_ctype as, flat_column flat, const uint32_t *rows, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total +=
            tcb_bit(flat.validity, rows[i]) ? flat_digest_at(as, flat, rows[i]) : ABSENT_DIGEST;
    return total;
}

SPECIALISED uint64_t load_all(tcb_ctype as, flat_column flat, size_t count)
{
    uint64_t total = digest_absent(flat.validity, count);
    for (size_t row = 0; row < count; row++)
        total += flat_digest_at(as, flat, row);
    return total;
}

uint64_t our_cells(const column_pair *pair, const uint32_t *rows, size_t count)
{
    return FOR_TYPE(pair->as, get_each, pair->ours, rows, count);
}

uint64_t flat_cells(const column_pair *pair, const uint32_t *rows, size_t count)
{
    return FOR_TYPE(pair->as, load_each, pair->flat, rows, count);
}

uint64_t our_gather(const column_pair *pair, const uint32_t *rows, size_t count)
{
    uint8_t *presence = pair->flat.validity ? batch.presence : NULL;
    uint64_t total = 0;
    for (size_t done = 0; done < count; done += BATCH) {
        size_t step = least(count - done, BATCH);
        must(tcb_gather(pair->ours, pair->as, rows + done, step, batch.values, presence, &failure));
        total += FOR_TYPE(pair->as, digest_batch, presence, step);
    }
    return total;
}

uint64_t our_batches(const column_pair *pair)
{
    uint8_t *presence = pair->flat.validity ? batch.presence : NULL;
    uint64_t total = 0;
    for (size_t done = 0; done < pair->rows; done += BATCH) {
        size_t step = least(pair->rows - done, BATCH);
        must(tcb_read(pair->ours, pair->as, done, step, batch.values, presence, &failure));
        total += FOR_TYPE(pair->as, digest_batch, presence, step);
    }
    return total;
}

uint64_t flat_batches(const column_pair *pair)
{
    return FOR_TYPE(pair->as, load_all, pair->flat, pair->rows);
}

/* A compiler may not reorder a sum of doubles, so the lanes are spelt out. */
static double sum_doubles(const double *values, size_t count)
{
    double lanes[LANES] = {0};
    size_t at = 0;
    for (; at + LANES <= count; at += LANES)
        for (size_t i = 0; i < LANES; i++)
            lanes[i] += values[at + i];
    double total = 0;
    for (; at < count; at++)
        total += values[at];
    for (size_t i = 0; i < LANES; i++)
        total += lanes[i];
    return total;
}

/* A sum of 64-bit integers wraps, where ours does not. */
double flat_sum(const column_pair *pair)
{
    const void *values = pair->flat.values;
    size_t count = pair->rows;
    uint64_t total = 0;
    if (pair->as == TCB_AS_F64)
        return sum_doubles(values, count);
    if (pair->as == TCB_AS_I32)
        for (size_t row = 0; row < count; row++)
            total += (uint64_t)((const int32_t *)values)[row];
    else
        for (size_t row = 0; row < count; row++)
            total += ((const uint64_t *)values)[row];
    return (double)(int64_t)total;
}
