/* The value stage: from numbers to values. */
#include "codec/convert.h"
#include "codec/direct/direct.h"

tcb_value_stage tcb_number_stage(tcb_ctype ctype)
{
    static const tcb_value_stage stages[] = {[TCB_AS_BOOL] = TCB_VALUE_BOOL,
                                             [TCB_AS_I32] = TCB_VALUE_I32,
                                             [TCB_AS_I64] = TCB_VALUE_I64,
                                             [TCB_AS_F32] = TCB_VALUE_F32,
                                             [TCB_AS_F64] = TCB_VALUE_F64};
    return stages[ctype];
}

void tcb_describe_array(tcb_direct *direct, tcb_ctype ctype, const uint8_t *bytes, uint32_t count)
{
    static const tcb_value_stage stages[] = {
        [TCB_AS_BOOL] = TCB_VALUE_BOOL,   [TCB_AS_I32] = TCB_VALUE_ENTRY4,
        [TCB_AS_I64] = TCB_VALUE_ENTRY8,  [TCB_AS_F32] = TCB_VALUE_ENTRY4,
        [TCB_AS_F64] = TCB_VALUE_ENTRY8,  [TCB_AS_STRING] = TCB_VALUE_STRING,
        [TCB_AS_UUID] = TCB_VALUE_ENTRY16};
    *direct = (tcb_direct){.value = stages[ctype], .entries = bytes, .entry_count = count};
    if (ctype == TCB_AS_BOOL)
        tcb_set_fields(direct, TCB_FIELD_BITS, bytes, 8, count);
}

tcb_status tcb_check_codes(const tcb_values *values, const int32_t *codes, size_t count,
                           size_t offset, tcb_error *error)
{
    if (!values->has_codes || tcb_kernels()->all_below(codes, count, values->described.entry_count))
        return TCB_OK;
    tcb_input in = tcb_block_input(values->block, offset);
    return TCB_MALFORMED(&in, error, TCB_CODE_FAULT ", among the values that start");
}

TCB_INLINE tcb_status check_entries(tcb_values *values, const tcb_direct *direct,
                                    const int32_t *codes, size_t count, bool neighbours,
                                    tcb_error *error)
{
    if (values->dictionary)
        return tcb_dictionary_build_for(values->dictionary, codes, count, neighbours, error);
    if (direct->value >= TCB_VALUE_TEXT)
        return tcb_spans_check_codes(values, (const uint32_t *)codes, count, error);
    if (count == 1)
        return tcb_block_check_at(values->block, direct->entries + (size_t)*codes * values->size,
                                  values->size, error);
    const tcb_items entries = {direct->entries, values->size * 8, values->size * 8};
    return tcb_block_check_items(values->block, entries, (const uint32_t *)codes, count, error);
}

tcb_status tcb_check_entry(tcb_values *values, int32_t code, tcb_error *error)
{
    const tcb_direct *direct = &values->described;
    if (direct->value >= TCB_VALUE_TEXT)
        return tcb_spans_check(values, (size_t)code, (size_t)code + 1, error);
    return check_entries(values, direct, &code, 1, false, error);
}

static TCB_NOINLINE bool gather_few_spans(const tcb_direct *direct, const int32_t *codes,
                                          size_t count, void *out)
{
    TCB_LINE_ALIGNED tcb_string entries[TCB_FEW_VALUES];
    if (!tcb_kernels()->gather_spans(direct, NULL, 0, entries, direct->entry_count))
        return false;
    tcb_kernels()->gather(entries, sizeof *entries, codes, out, count);
    return true;
}

tcb_status tcb_values_of_numbers(tcb_values *values, const tcb_direct *direct,
                                 const int32_t *numbers, size_t count, bool neighbours, void *out,
                                 tcb_error *error)
{
    if (direct->value < TCB_VALUE_ENTRY4) {
        tcb_convert_i32(numbers, count, values->ctype, out);
        return TCB_OK;
    }
    if (!tcb_values_are_checked(values))
        TCB_TRY(check_entries(values, direct, numbers, count, neighbours, error));
    if (direct->value < TCB_VALUE_TEXT) {
        tcb_kernels()->gather(direct->entries, values->size, numbers, out, count);
        return TCB_OK;
    }
    bool few = direct->value == TCB_VALUE_TEXT && tcb_are_few(direct->entry_count, count);
    /* A fault among the few may be in an entry that no code names. */
    if ((few && gather_few_spans(direct, numbers, count, out)) ||
        tcb_kernels()->gather_spans(direct, (const uint32_t *)numbers, 0, out, count))
        return TCB_OK;
    return tcb_refuse_directory(values, error);
}

/* glibc copies larger pieces with REP MOVSB, which on AMD reads the outer caches at a third of the
 * speed of vector loads. */
static TCB_NOINLINE void copy_in_pieces(uint8_t *to, const uint8_t *from, size_t size)
{
    enum { PIECE = 2048 };
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done <= PIECE + 32 ? size - done : PIECE;
        memmove(to + done, from + done, step);
    }
}

tcb_status tcb_read_entries(tcb_values *values, const tcb_direct *direct, size_t first,
                            size_t count, void *out, tcb_error *error)
{
    bool checked = tcb_values_are_checked(values);
    if (direct->value >= TCB_VALUE_TEXT) {
        if (!checked)
            TCB_TRY(tcb_spans_check(values, first, first + count, error));
        return tcb_kernels()->gather_spans(direct, NULL, first, out, count)
                   ? TCB_OK
                   : tcb_refuse_directory(values, error);
    }
    const uint8_t *entries = direct->entries + first * values->size;
    if (!checked)
        TCB_TRY(values->dictionary
                    ? tcb_dictionary_build_range(values->dictionary, first, first + count, error)
                    : tcb_block_check_at(values->block, entries, count * values->size, error));
    copy_in_pieces(out, entries, count * values->size);
    return TCB_OK;
}

tcb_status tcb_values_entries(tcb_values *values, size_t first, size_t count, void *out,
                              tcb_error *error)
{
    return tcb_read_entries(values, &values->described, first, count, out, error);
}
