#include "scan/aggregate.h"

#include <math.h>

#include "base/order.h"

#define TWO_TO_THE_64 18446744073709551616.0

/* Adds high * 2^64 + low to the 128-bit sum. */
static void add_wide(tcb_stats *stats, int64_t high, uint64_t low)
{
    uint64_t sum = (uint64_t)stats->sum + low;
    stats->sum_high += high + (sum < low);
    stats->sum = (int64_t)sum;
}

static void add_integer(tcb_stats *stats, int64_t value)
{
    add_wide(stats, value < 0 ? -1 : 0, (uint64_t)value);
}

static void add_times_2_32(tcb_stats *stats, int64_t value)
{
    add_wide(stats, value >> 32, (uint64_t)value << 32);
}

TCB_INLINE bool value_is_less(tcb_ctype ctype, const tcb_value *a, const tcb_value *b)
{
    switch (ctype) {
    case TCB_AS_BOOL: return a->boolean < b->boolean;
    case TCB_AS_I32: return a->i32 < b->i32;
    case TCB_AS_I64: return a->i64 < b->i64;
    case TCB_AS_F32: return a->f32 < b->f32;
    case TCB_AS_F64: return a->f64 < b->f64;
    case TCB_AS_STRING: return tcb_compare_strings(a->string, b->string) < 0;
    default: return tcb_compare_uuids(a->uuid, b->uuid) < 0;
    }
}

TCB_INLINE void widen_bounds(tcb_stats *stats, tcb_ctype ctype, const tcb_value *value)
{
    if ((ctype == TCB_AS_F32 && isnan(value->f32)) || (ctype == TCB_AS_F64 && isnan(value->f64)))
        return;
    if (!stats->has_bounds || value_is_less(ctype, value, &stats->min))
        stats->min = *value;
    if (!stats->has_bounds || value_is_less(ctype, &stats->max, value))
        stats->max = *value;
    stats->has_bounds = true;
}

/* Adds a value `times` times, which is below 2^31. */
TCB_INLINE void add_value(tcb_stats *stats, tcb_ctype ctype, const tcb_value *value, int64_t times)
{
    widen_bounds(stats, ctype, value);
    if (ctype == TCB_AS_BOOL || ctype == TCB_AS_I32) {
        add_integer(stats, (ctype == TCB_AS_BOOL ? value->boolean : value->i32) * times);
    } else if (ctype == TCB_AS_I64 && times == 1) {
        add_integer(stats, value->i64);
    } else if (ctype == TCB_AS_I64) {
        add_times_2_32(stats, (value->i64 >> 32) * times);
        add_integer(stats, (value->i64 & UINT32_MAX) * times);
    } else if ((ctype == TCB_AS_F32 && !isnan(value->f32)) ||
               (ctype == TCB_AS_F64 && !isnan(value->f64))) {
        stats->real_sum += (ctype == TCB_AS_F32 ? value->f32 : value->f64) * (double)times;
    }
}

/* With a constant `ctype` and `size`, all the choices above fold away. */
TCB_INLINE void add_each(tcb_stats *shared, tcb_ctype ctype, size_t size, const uint8_t *values,
                         const uint8_t *bits, size_t count)
{
    tcb_stats stats = *shared;
    /* Summing a tile by itself first keeps rounding errors small. */
    stats.real_sum = 0;
    for (size_t i = 0; i < count; i++) {
        tcb_value value = {.uuid = {{0}}};
        memcpy(&value, values + i * size, size);
        if (tcb_bit(bits, i))
            add_value(&stats, ctype, &value, 1);
    }
    stats.real_sum += shared->real_sum;
    *shared = stats;
}

void tcb_tally_summary(tcb_stats *stats, const tcb_summary32 *summary)
{
    if (summary->min > summary->max)
        return;
    widen_bounds(stats, TCB_AS_I32, &(tcb_value){.i32 = summary->min});
    widen_bounds(stats, TCB_AS_I32, &(tcb_value){.i32 = summary->max});
    add_integer(stats, summary->sum);
}

static void add_int32s(tcb_stats *stats, const int32_t *values, const uint8_t *bits, size_t count)
{
    tcb_summary32 summary = {INT32_MAX, INT32_MIN, 0};
    tcb_kernels()->summarize32(values, bits, count, &summary);
    tcb_tally_summary(stats, &summary);
}

void tcb_tally_values(tcb_stats *stats, tcb_ctype ctype, const void *values, const uint8_t *bits,
                      size_t count)
{
    switch (ctype) {
    case TCB_AS_I32: add_int32s(stats, values, bits, count); break;
    case TCB_AS_BOOL: add_each(stats, TCB_AS_BOOL, sizeof(bool), values, bits, count); break;
    case TCB_AS_I64: add_each(stats, TCB_AS_I64, sizeof(int64_t), values, bits, count); break;
    case TCB_AS_F32: add_each(stats, TCB_AS_F32, sizeof(float), values, bits, count); break;
    case TCB_AS_F64: add_each(stats, TCB_AS_F64, sizeof(double), values, bits, count); break;
    case TCB_AS_UUID: add_each(stats, TCB_AS_UUID, sizeof(tcb_uuid), values, bits, count); break;
    case TCB_AS_STRING:
        add_each(stats, TCB_AS_STRING, sizeof(tcb_string), values, bits, count);
        break;
    }
}

void tcb_tally_run(tcb_stats *stats, tcb_ctype ctype, const tcb_value_run *run)
{
    int64_t count = (int64_t)run->count;
    if (!run->step) {
        add_value(stats, ctype, &run->value, count);
        return;
    }
    tcb_value last = {.i32 = tcb_wrap_steps(run->value.i32, run->step, run->count - 1)};
    widen_bounds(stats, TCB_AS_I32, &run->value);
    widen_bounds(stats, TCB_AS_I32, &last);
    add_integer(stats, ((int64_t)run->value.i32 + last.i32) * count / 2);
}

void tcb_tally_finish(tcb_stats *stats, tcb_ctype ctype)
{
    if (ctype == TCB_AS_F32 || ctype == TCB_AS_F64)
        return;
    stats->sum_overflows = stats->sum_high != (stats->sum < 0 ? -1 : 0);
    stats->real_sum = stats->sum_overflows
                          ? (double)stats->sum_high * TWO_TO_THE_64 + (double)(uint64_t)stats->sum
                          : (double)stats->sum;
}
