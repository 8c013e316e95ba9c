/* Values of a fixed width: numbers, times, bools and uuids. */
#include "arrow/export.h"

/* What one step of a conversion works on. */
typedef struct number_step {
    const tcb_export_column *column;
    const tcb_export_items *items;
    size_t done;
    size_t count;
    bool truncate;
} number_step;

static tcb_status refuse_number(const number_step *step, size_t index, const char *problem,
                                tcb_error *error)
{
    return tcb_export_misfit(step->column, step->items, step->done + index, problem, error);
}

static tcb_status convert_bools(const number_step *step, uint8_t *bits, tcb_error *error)
{
    /* Multiplying by this moves the low bit of byte i to bit 56 + i. */
    const uint64_t gather_bits = UINT64_C(0x0102040810204080);
    bool values[TCB_EXPORT_STEP + 8];
    TCB_TRY(tcb_export_read(step->items, TCB_AS_BOOL, step->done, step->count, values, error));
    memset(values + step->count, 0, 8);
    for (size_t i = 0; i < step->count; i += 8)
        bits[i / 8] = (uint8_t)(tcb_load_u64(values + i) * gather_bits >> 56);
    return TCB_OK;
}

static tcb_status convert_uuids(const number_step *step, tcb_uuid *uuids, tcb_error *error)
{
    TCB_TRY(tcb_export_read(step->items, TCB_AS_UUID, step->done, step->count, uuids, error));
    for (size_t i = 0; i < step->count; i++)
        uuids[i] = tcb_uuid_swap(uuids[i]);
    return TCB_OK;
}

/* The IEEE 754 binary16 that equals a float, if there is one. */
static bool narrow_to_half(float value, uint16_t *half)
{
    uint32_t bits = tcb_load_u32(&value);
    uint32_t sign = bits >> 16 & 0x8000;
    int exponent = (int)(bits >> 23 & 255) - 127;
    if (exponent < -14) {
        float units = (sign ? -value : value) * 0x1p24F;
        *half = (uint16_t)(sign | (uint32_t)units);
        return units == (float)(uint32_t)units;
    }
    *half = (uint16_t)(sign | (uint32_t)TCB_MIN(exponent + 15, 31) << 10 | (bits >> 13 & 1023));
    return (exponent <= 15 || exponent == 128) && !(bits & 8191);
}

static tcb_status convert_halves(const number_step *step, uint16_t *halves, tcb_error *error)
{
    float values[TCB_EXPORT_STEP];
    TCB_TRY(tcb_export_read(step->items, TCB_AS_F32, step->done, step->count, values, error));
    for (size_t i = 0; i < step->count; i++)
        if (!narrow_to_half(values[i], &halves[i]))
            TCB_TRY(refuse_number(step, i, "it would be rounded", error));
    return TCB_OK;
}

/* Inlined for each `unit`, so that dividing by it becomes a multiplication. */
TCB_INLINE tcb_status divide_ticks(const number_step *step, int64_t unit, int64_t *times,
                                   tcb_error *error)
{
    bool is_span = step->column->type.logical == TCB_TIMESPAN;
    int64_t epoch = is_span ? 0 : TCB_UNIX_EPOCH_TICKS / unit;
    for (size_t i = 0, count = step->count; i < count; i++) {
        int64_t rest = times[i] % unit;
        times[i] = times[i] / unit - epoch;
        if (TCB_LIKELY(!rest))
            continue;
        times[i] -= !is_span && rest < 0;
        if (!step->truncate)
            TCB_TRY(refuse_number(step, i,
                                  unit == TCB_MICROSECOND_UNIT
                                      ? "it is not a whole number of microseconds; ask for times "
                                        "to be truncated, or for ticks"
                                      : "it is finer than that unit",
                                  error));
    }
    return TCB_OK;
}

static tcb_status multiply_ticks(const number_step *step, int64_t *times, tcb_error *error)
{
    int64_t epoch = step->column->type.logical == TCB_TIMESPAN ? 0 : TCB_UNIX_EPOCH_TICKS;
    for (size_t i = 0, count = step->count; i < count; i++)
        if (tcb_add_overflows(times[i], -epoch, &times[i]) ||
            tcb_mul_overflows(times[i], 100, &times[i]))
            TCB_TRY(refuse_number(step, i, "it is out of range", error));
    return TCB_OK;
}

static tcb_status convert_ticks(const number_step *step, int64_t *times, tcb_error *error)
{
    switch (step->column->layer.ticks_per_unit) {
    case TCB_NANOSECOND_UNIT: return multiply_ticks(step, times, error);
    case TCB_MICROSECOND_UNIT: return divide_ticks(step, TCB_MICROSECOND_UNIT, times, error);
    case TCB_MILLISECOND_UNIT: return divide_ticks(step, TCB_MILLISECOND_UNIT, times, error);
    case TCB_TICKS_PER_SECOND: return divide_ticks(step, TCB_TICKS_PER_SECOND, times, error);
    case TCB_TICKS_PER_DAY: return divide_ticks(step, TCB_TICKS_PER_DAY, times, error);
    default: return TCB_OK; /* not a time, or wanted as ticks */
    }
}

/* Inlined for each `width`, of which a decimal's may pass 8 bytes. */
TCB_INLINE tcb_status store_integers(const number_step *step, size_t width, const int64_t *values,
                                     uint8_t *out, tcb_error *error)
{
    /* A value fits if it is at most `span` above `least`. A uint64 past INT64_MAX reads as
     * negative, so it fits no other type, and nothing negative fits a uint64. */
    bool is_unsigned = step->column->layer.is_unsigned;
    bool was_unsigned = step->column->type.logical == TCB_UINT64;
    uint64_t span = tcb_low_bits((unsigned)TCB_MIN(width, 8) * 8);
    uint64_t least = is_unsigned || was_unsigned ? 0 : ~(span / 2);
    if (is_unsigned != was_unsigned && (was_unsigned || width == 8))
        span /= 2;
    for (size_t i = 0, count = step->count; i < count; i++, out += width) {
        memcpy(out, &values[i], TCB_MIN(width, 8));
        for (size_t at = 8; at < width; at += 8)
            tcb_store_u64(out + at, values[i] < 0 ? UINT64_MAX : 0);
        if (TCB_UNLIKELY((uint64_t)values[i] - least > span))
            TCB_TRY(refuse_number(step, i, "it is out of range", error));
    }
    return TCB_OK;
}

static tcb_status convert_integers(const number_step *step, uint8_t *out, tcb_error *error)
{
    int64_t values[TCB_EXPORT_STEP];
    TCB_TRY(tcb_export_read(step->items, TCB_AS_I64, step->done, step->count, values, error));
    TCB_TRY(convert_ticks(step, values, error));
    switch (step->column->layer.width) {
    case 1: return store_integers(step, 1, values, out, error);
    case 2: return store_integers(step, 2, values, out, error);
    case 4: return store_integers(step, 4, values, out, error);
    case 8: return store_integers(step, 8, values, out, error);
    case 16: return store_integers(step, 16, values, out, error);
    default: return store_integers(step, 32, values, out, error);
    }
}

static tcb_status convert_numbers(const number_step *step, void *buffer, tcb_error *error)
{
    const tcb_layer *layer = &step->column->layer;
    void *out = (char *)buffer + step->done * layer->width;
    if (layer->kind == TCB_LAYER_BITS)
        return convert_bools(step, (uint8_t *)buffer + step->done / 8, error);
    if (layer->kind == TCB_LAYER_UUID)
        return convert_uuids(step, out, error);
    if (layer->kind == TCB_LAYER_HALF)
        return convert_halves(step, out, error);
    if (layer->kind == TCB_LAYER_REAL)
        return tcb_export_read(step->items, TCB_AS_F64, step->done, step->count, out, error);
    if (!layer->ticks_per_unit || layer->width != sizeof(int64_t))
        return convert_integers(step, out, error);
    TCB_TRY(tcb_export_read(step->items, TCB_AS_I64, step->done, step->count, out, error));
    return convert_ticks(step, out, error);
}

bool tcb_export_is_verbatim(const tcb_export_column *column)
{
    const tcb_layer *layer = &column->layer;
    tcb_ctype as = tcb_element_ctype(column->type.element);
    if (layer->width != tcb_ctype_size(as))
        return false;
    if (layer->kind == TCB_LAYER_REAL)
        return as == TCB_AS_F32 || as == TCB_AS_F64;
    return (layer->kind == TCB_LAYER_INTEGER || layer->kind == TCB_LAYER_DECIMAL) &&
           !layer->ticks_per_unit && layer->is_unsigned == (column->type.logical == TCB_UINT64);
}

/* TCB_ABSENT unless the file holds the items in Arrow's layout. */
static tcb_status lend_numbers(const tcb_export_items *items, size_t width,
                               struct ArrowArray *array, tcb_error *error)
{
    tcb_selection rows = items->selection;
    if (rows.rows || !rows.count)
        return TCB_ABSENT;
    const uint8_t *bytes;
    tcb_status lent = tcb_borrow_values(items->column, rows.first, rows.count, &bytes, error);
    array->buffers[TCB_ARROW_VALUES] = bytes;
    return lent == TCB_OK && (uintptr_t)bytes % width ? TCB_ABSENT : lent;
}

tcb_status tcb_export_numbers(tcb_export_slice *slice, const tcb_export_column *column,
                              const tcb_export_items *items, struct ArrowArray *array,
                              tcb_error *error)
{
    size_t count = items->selection.count;
    size_t width = column->layer.width;
    bool verbatim = tcb_export_is_verbatim(column);
    if (verbatim) {
        tcb_status lent = lend_numbers(items, width, array, error);
        if (lent < 0 || (lent == TCB_OK && tcb_export_may_lend(slice)))
            return lent;
    }
    void *buffer;
    TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALUES,
                              width ? tcb_size_mul(count, width) : tcb_bitmap_size(count), &buffer,
                              error));
    if (verbatim)
        return tcb_export_read(items, tcb_element_ctype(column->type.element), 0, count, buffer,
                               error);
    number_step step = {column, items, .truncate = slice->owner->times == TCB_ARROW_TRUNCATE};
    for (; step.done < count; step.done += TCB_EXPORT_STEP) {
        step.count = TCB_MIN(count - step.done, TCB_EXPORT_STEP);
        TCB_TRY(convert_numbers(&step, buffer, error));
    }
    return TCB_OK;
}
