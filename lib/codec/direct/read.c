/* Ranges and gathers, a stage at a time over a tile of rows. */
#include "codec/direct/direct.h"

/* The bytes that hold the fields of slots [first, first + count). */
TCB_INLINE tcb_range field_bytes(const tcb_direct *direct, size_t first, size_t count)
{
    if (direct->field != TCB_FIELD_BITS)
        return (tcb_range){first * direct->stride,
                           count ? (count - 1) * direct->stride + direct->width / 8 : 0};
    uint64_t bit = (uint64_t)first * direct->width;
    return (tcb_range){(size_t)(bit / 8),
                       (size_t)((bit % 8 + (uint64_t)count * direct->width + 7) / 8)};
}

TCB_INLINE tcb_status check_fields(tcb_values *values, const tcb_direct *direct, size_t first,
                                   size_t count, tcb_error *error)
{
    if (direct->field < TCB_FIELD_BITS)
        return TCB_OK;
    tcb_range bytes = field_bytes(direct, first, count);
    return tcb_block_check_at(values->block, direct->fields + bytes.first, bytes.count, error);
}

/* For the listed slots, or else for those from `first`. */
TCB_INLINE tcb_status check_slots(tcb_values *values, const tcb_direct *direct,
                                  const uint32_t *slots, size_t first, size_t count,
                                  tcb_error *error)
{
    if (tcb_values_are_checked(values) || direct->field < TCB_FIELD_BITS)
        return TCB_OK;
    if (!slots)
        return check_fields(values, direct, first, count, error);
    const tcb_items fields = {direct->fields, (uint32_t)tcb_field_stride_bits(direct),
                              (uint32_t)direct->width};
    return tcb_block_check_items(values->block, fields, slots, count, error);
}

static tcb_fields fields_from(const tcb_direct *direct, size_t first)
{
    size_t at = field_bytes(direct, first, 0).first;
    bool bits = direct->field == TCB_FIELD_BITS;
    return (tcb_fields){.bytes = direct->fields + at,
                        .size = field_bytes(direct, 0, direct->slots).count - at,
                        .bit = bits ? (unsigned)((uint64_t)first * direct->width % 8) : 0,
                        .width = (unsigned)direct->width,
                        .base = bits ? (int64_t)direct->base : 0,
                        .counters = !bits};
}

tcb_status tcb_values_fields(tcb_values *values, size_t first, size_t count, tcb_fields *fields,
                             tcb_error *error)
{
    const tcb_direct *direct = tcb_values_direct(values);
    if (!direct || direct->field == TCB_FIELD_NONE || tcb_direct_has_runs(direct))
        return TCB_ABSENT;
    *fields = fields_from(direct, first);
    return check_slots(values, direct, NULL, first, count, error);
}

/* The field stage, for the listed slots or else for those from `first`. */
static tcb_status read_numbers(tcb_values *values, const tcb_direct *direct, const uint32_t *slots,
                               size_t first, size_t count, void *out, tcb_error *error)
{
    const tcb_kernel_table *kernels = tcb_kernels();
    TCB_TRY(check_slots(values, direct, slots, first, count, error));
    if (slots || direct->field != TCB_FIELD_BITS) {
        if (!kernels->gather_numbers(direct, slots, first, out, count))
            return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, values->block->origin + values->start,
                               "a varint is unfinished or of another length than the directory "
                               "says, among the values that start");
        return tcb_check_codes(values, out, count, values->start, error);
    }
    tcb_fields in = fields_from(direct, first);
    if (direct->value == TCB_VALUE_I64)
        kernels->unpack64(in.bytes, in.size, in.bit, in.width, in.base, out, count);
    else
        kernels->unpack32(in.bytes, in.size, in.bit, in.width, (int32_t)in.base, out, count);
    return TCB_OK;
}

/* Kept apart so that numbers that are their own values need no tile on the stack. */
static TCB_NOINLINE tcb_status read_through_numbers(tcb_values *values, const tcb_direct *direct,
                                                    const uint32_t *slots, size_t first,
                                                    size_t count, void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED int32_t numbers[TCB_TILE];
    TCB_TRY(read_numbers(values, direct, slots, first, count, numbers, error));
    return tcb_values_of_numbers(values, direct, numbers, count, !slots, out, error);
}

/* Whether the fields from `first` on are bools that lie as a bitmap does. */
static bool is_bitmap_of_bools(const tcb_direct *direct, size_t first)
{
    return direct->value == TCB_VALUE_BOOL && direct->field == TCB_FIELD_BITS &&
           direct->width == 1 && !direct->base && first % 8 == 0;
}

static tcb_status read_bitmap_of_bools(tcb_values *values, const tcb_direct *direct,
                                       const uint32_t *slots, size_t first, size_t count, void *out,
                                       tcb_error *error)
{
    uint8_t gathered[TCB_TILE / 8];
    TCB_TRY(check_slots(values, direct, slots, first, count, error));
    if (slots)
        tcb_kernels()->gather_bits(direct->fields, slots, gathered, count);
    memset(out, true, count);
    tcb_kernels()->clear_absent(out, 1, slots ? gathered : direct->fields + first / 8, count,
                                &(bool){false});
    return TCB_OK;
}

static tcb_status values_of_slots(tcb_values *values, const tcb_direct *direct,
                                  const uint32_t *slots, size_t first, size_t count, bool as_codes,
                                  void *out, tcb_error *error)
{
    if (direct->field == TCB_FIELD_NONE)
        return slots ? tcb_values_of_numbers(values, direct, (const int32_t *)slots, count, false,
                                             out, error)
                     : tcb_read_entries(values, direct, first, count, out, error);
    if (as_codes || direct->value == TCB_VALUE_I32 || direct->value == TCB_VALUE_I64)
        return read_numbers(values, direct, slots, first, count, out, error);
    if (is_bitmap_of_bools(direct, first))
        return read_bitmap_of_bools(values, direct, slots, first, count, out, error);
    return read_through_numbers(values, direct, slots, first, count, out, error);
}

tcb_status tcb_read_slots(tcb_values *values, const tcb_direct *direct, size_t first, size_t count,
                          bool as_codes, void *out, tcb_error *error)
{
    return values_of_slots(values, direct, NULL, first, count, as_codes, out, error);
}

tcb_status tcb_direct_read(tcb_values *values, const tcb_direct *direct, size_t first, size_t count,
                           bool as_codes, void *out, tcb_error *error)
{
    size_t size = tcb_item_size(values, as_codes);
    if (count > 1 && tcb_direct_has_runs(direct) && direct->field != TCB_FIELD_SEQUENCE)
        return tcb_expand_runs(values, direct, first, count, as_codes, out, error);
    if (count == 1)
        return tcb_direct_gather(values, direct, &(uint32_t){(uint32_t)first}, 1, as_codes, out,
                                 error);
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_TILE);
        TCB_TRY(tcb_read_slots(values, direct, first + done, step, as_codes,
                               (uint8_t *)out + done * size, error));
    }
    return TCB_OK;
}

static TCB_NOINLINE tcb_status gather_from_runs(tcb_values *values, const tcb_direct *direct,
                                                const uint32_t *rows, size_t count, bool as_codes,
                                                void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED uint32_t slots[TCB_TILE];
    if (!tcb_values_are_checked(values))
        for (size_t i = 0; i < count; i++)
            TCB_TRY(tcb_check_ranks(values, rows[i], error));
    if (!tcb_kernels()->gather_slots(direct, rows, slots, count))
        return tcb_refuse_directory(values, error);
    size_t size = tcb_item_size(values, as_codes);
    if (size == 1 || !tcb_are_few(direct->slots, count) || !tcb_values_are_checked(values))
        return values_of_slots(values, direct, slots, 0, count, as_codes, out, error);
    TCB_LINE_ALIGNED tcb_value run_values[TCB_FEW_VALUES];
    TCB_TRY(tcb_read_slots(values, direct, 0, direct->slots, as_codes, run_values, error));
    tcb_kernels()->gather(run_values, size, (const int32_t *)slots, out, count);
    return TCB_OK;
}

tcb_status tcb_direct_gather(tcb_values *values, const tcb_direct *direct, const uint32_t *rows,
                             size_t count, bool as_codes, void *out, tcb_error *error)
{
    size_t size = tcb_item_size(values, as_codes);
    if (count > 1 && tcb_direct_is_constant(direct)) {
        tcb_value only;
        TCB_TRY(tcb_read_slots(values, direct, 0, 1, as_codes, &only, error));
        tcb_kernels()->fill(out, count, &only, size);
        return TCB_OK;
    }
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_TILE);
        uint8_t *tile = (uint8_t *)out + done * size;
        TCB_TRY(direct->runs
                    ? gather_from_runs(values, direct, rows + done, step, as_codes, tile, error)
                    : values_of_slots(values, direct, rows + done, 0, step, as_codes, tile, error));
    }
    return TCB_OK;
}

bool tcb_values_check_item(tcb_values *values, size_t item)
{
    const tcb_direct *direct = &values->described;
    size_t slot = item;
    uint64_t code;
    if (tcb_values_are_checked(values))
        return true;
    if (direct->runs && (tcb_check_ranks(values, item, NULL) < 0 ||
                         !tcb_direct_slot(direct, direct->runs, item, &slot)))
        return false;
    if (check_fields(values, direct, slot, 1, NULL) < 0)
        return false;
    return direct->value < TCB_VALUE_ENTRY4 ||
           (tcb_direct_number(direct, direct->field, true, slot, &code) &&
            code < direct->entry_count && tcb_check_entry(values, (int32_t)code, NULL) == TCB_OK);
}
