/* The cell_reader kernel: a function without a loop or a switch for each common shape of column.
 *
 * This is a template. Each variant that includes it first defines TCB_DIRECT(name), which names a
 * function, and TCB_DIRECT_TARGET, which lets the compiler use the variant's instructions. */

/* An absent value is masked and not branched around: presence is often hard to predict, and a wrong
 * guess would throw away the loads that are under way for later cells. */
TCB_INLINE TCB_DIRECT_TARGET bool TCB_DIRECT(store_value)(const tcb_direct *direct,
                                                          tcb_value_stage value, uint64_t number,
                                                          uint64_t mask, void *out)
{
    tcb_string text = {0};
    const uint8_t *entry = NULL;
    switch (value) {
    case TCB_VALUE_BOOL: *(bool *)out = (uint32_t)(number & mask) != 0; return true;
    case TCB_VALUE_I32: tcb_store_u32(out, (uint32_t)(number & mask)); return true;
    case TCB_VALUE_I64: tcb_store_u64(out, number & mask); return true;
    case TCB_VALUE_F32: memcpy(out, &(float){(float)(int32_t)(number & mask)}, 4); return true;
    case TCB_VALUE_F64: memcpy(out, &(double){(int32_t)(number & mask)}, 8); return true;
    case TCB_VALUE_ENTRY4:
        tcb_store_u32(out, tcb_load_u32(direct->entries + number * 4) & (uint32_t)mask);
        return true;
    case TCB_VALUE_ENTRY8:
        tcb_store_u64(out, tcb_load_u64(direct->entries + number * 8) & mask);
        return true;
    case TCB_VALUE_STRING:
        memcpy(&text, direct->entries + number * sizeof text, sizeof text);
        break;
    case TCB_VALUE_TEXT:
    case TCB_VALUE_BYTES:
        if (TCB_UNLIKELY(!tcb_direct_span(direct, value, (size_t)number, &text)))
            return false;
        break;
    case TCB_VALUE_ENTRY16: entry = direct->entries + number * 16; break;
    case TCB_VALUE_UUID:
        if (!tcb_direct_span(direct, value, (size_t)number, &text))
            return false;
        entry = (const uint8_t *)text.data;
        break;
    }
    if (value == TCB_VALUE_ENTRY16 || value == TCB_VALUE_UUID) {
        tcb_store_u64(out, tcb_load_u64(entry) & mask);
        tcb_store_u64((uint8_t *)out + 8, tcb_load_u64(entry + 8) & mask);
        return true;
    }
    uintptr_t empty = (uintptr_t) "";
    uintptr_t data = empty ^ (((uintptr_t)text.data ^ empty) & (uintptr_t)mask);
    size_t size = text.size & (size_t)mask;
    memcpy((uint8_t *)out + offsetof(tcb_string, data), &data, sizeof data);
    memcpy((uint8_t *)out + offsetof(tcb_string, size), &size, sizeof size);
    return true;
}

TCB_INLINE TCB_DIRECT_TARGET tcb_status TCB_DIRECT(read_cell)(const tcb_direct *direct,
                                                              tcb_run_stage runs,
                                                              tcb_field_stage field,
                                                              tcb_value_stage value, size_t row,
                                                              void *out, tcb_error *error)
{
    size_t slot;
    uint64_t number;
    bool is_code = value >= TCB_VALUE_ENTRY4 && field != TCB_FIELD_NONE;
    if (TCB_UNLIKELY(!tcb_direct_slot(direct, runs, row, &slot) ||
                     !tcb_direct_number(direct, field, is_code, slot, &number) ||
                     (is_code && number >= direct->entry_count)))
        return direct->general(direct, row, out, error);

    if (TCB_LIKELY(!direct->presence)) {
        if (TCB_UNLIKELY(!TCB_DIRECT(store_value)(direct, value, number, UINT64_MAX, out)))
            return direct->general(direct, row, out, error);
        return tcb_guard_check(direct->guard, TCB_OK, error);
    }
    uint64_t absent = ~(unsigned)direct->presence[row / 8] >> row % 8 & 1;
    if (TCB_UNLIKELY(!TCB_DIRECT(store_value)(direct, value, number, absent - 1, out)))
        return direct->general(direct, row, out, error);
    return tcb_guard_check(direct->guard, absent ? TCB_ABSENT : TCB_OK, error);
}

#define TCB_DEFINE_SHAPE(runs, field, value)                                                       \
    static TCB_DIRECT_TARGET tcb_status TCB_DIRECT(cell_##runs##_##field##_##value)(               \
        const tcb_direct *direct, size_t row, void *out, tcb_error *error)                         \
    {                                                                                              \
        return TCB_DIRECT(read_cell)(direct, TCB_##runs##_RUNS, TCB_FIELD_##field,                 \
                                     TCB_VALUE_##value, row, out, error);                          \
    }
TCB_COMMON_SHAPES(TCB_DEFINE_SHAPE)
#undef TCB_DEFINE_SHAPE

static TCB_DIRECT_TARGET tcb_status TCB_DIRECT(cell_of_any_shape)(const tcb_direct *direct,
                                                                  size_t row, void *out,
                                                                  tcb_error *error)
{
    return TCB_DIRECT(read_cell)(direct, direct->runs, direct->field, direct->value, row, out,
                                 error);
}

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
