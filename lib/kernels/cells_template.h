/* The cell_reader kernel: a function without a loop or a switch for each common shape of column.
 *
 * This is a template. Each variant that includes it first defines TCB_DIRECT(name), which names a
 * function, and TCB_DIRECT_TARGET, which lets the compiler use the variant's instructions. */

TCB_INLINE TCB_DIRECT_TARGET tcb_direct_cell TCB_DIRECT(cell_of_number)(const tcb_direct *direct,
                                                                        tcb_value_stage value,
                                                                        uint64_t number)
{
    tcb_direct_cell cell = {direct, 0};
    tcb_string text;
    switch (value) {
    case TCB_VALUE_BOOL:
    case TCB_VALUE_I32:
    case TCB_VALUE_I64: cell.number = number; break;
    case TCB_VALUE_F32: cell.number = tcb_load_u32(&(float){(float)(int32_t)number}); break;
    case TCB_VALUE_F64: cell.number = tcb_load_u64(&(double){(int32_t)number}); break;
    case TCB_VALUE_ENTRY4: cell.number = tcb_load_u32(direct->entries + number * 4); break;
    case TCB_VALUE_ENTRY8: cell.number = tcb_load_u64(direct->entries + number * 8); break;
    case TCB_VALUE_ENTRY16: cell.bytes = direct->entries + number * 16; break;
    case TCB_VALUE_STRING:
        memcpy(&text, direct->entries + number * sizeof text, sizeof text);
        return (tcb_direct_cell){text.data, text.size};
    case TCB_VALUE_TEXT:
    case TCB_VALUE_BYTES:
    case TCB_VALUE_UUID:
        if (TCB_UNLIKELY(!tcb_direct_span(direct, value, (size_t)number, &text)))
            return (tcb_direct_cell){NULL, 0};
        return (tcb_direct_cell){text.data, text.size};
    }
    return cell;
}

TCB_INLINE TCB_DIRECT_TARGET tcb_direct_cell TCB_DIRECT(read_cell)(const tcb_direct *direct,
                                                                   tcb_run_stage runs,
                                                                   tcb_field_stage field,
                                                                   tcb_value_stage value,
                                                                   size_t row)
{
    size_t slot;
    uint64_t number;
    bool is_code = value >= TCB_VALUE_ENTRY4 && field != TCB_FIELD_NONE;
    if (TCB_UNLIKELY(!tcb_direct_slot(direct, runs, row, &slot) ||
                     !tcb_direct_number(direct, field, is_code, slot, &number) ||
                     (is_code && number >= direct->entry_count)))
        return (tcb_direct_cell){NULL, 0};
    return TCB_DIRECT(cell_of_number)(direct, value, number);
}

#define TCB_DEFINE_READER(name, runs, field, value)                                                \
    static TCB_DIRECT_TARGET TCB_ON_CACHE_LINE tcb_direct_cell TCB_DIRECT(name)(                   \
        const tcb_direct *direct, size_t row)                                                      \
    {                                                                                              \
        return TCB_DIRECT(read_cell)(direct, runs, field, value, row);                             \
    }
#define TCB_DEFINE_SHAPE(runs, field, value)                                                       \
    TCB_DEFINE_READER(cell_##runs##_##field##_##value, TCB_##runs##_RUNS, TCB_FIELD_##field,       \
                      TCB_VALUE_##value)
TCB_COMMON_SHAPES(TCB_DEFINE_SHAPE)
TCB_DEFINE_READER(cell_of_any_shape, direct->runs, direct->field, direct->value)
#undef TCB_DEFINE_SHAPE
#undef TCB_DEFINE_READER

tcb_cell_reader *TCB_DIRECT(cell_reader)(const tcb_direct *direct)
{
#define TCB_CHOOSE_SHAPE(runs, field, value)                                                       \
    case TCB_SHAPE_KEY(TCB_##runs##_RUNS, TCB_FIELD_##field, TCB_VALUE_##value):                   \
        return TCB_DIRECT(cell_##runs##_##field##_##value);
    switch (TCB_SHAPE_KEY(direct->runs, direct->field, direct->value)) {
        TCB_COMMON_SHAPES(TCB_CHOOSE_SHAPE)
    default: return TCB_DIRECT(cell_of_any_shape);
    }
#undef TCB_CHOOSE_SHAPE
}
