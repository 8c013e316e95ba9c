/* The cell_reader kernel: a function without a loop or a switch for each common shape of column.
 *
 * This is a template. Each variant that includes it first defines TCB_DIRECT(name), which names a
 * function, and TCB_DIRECT_TARGET, which lets the compiler use the variant's instructions. */

/* `mask` is 0 for an absent number, and otherwise all 1s. */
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
    memcpy((uint8_t *)out + offsetof(tcb_string, data), &text.data, sizeof text.data);
    memcpy((uint8_t *)out + offsetof(tcb_string, size), &text.size, sizeof text.size);
    return true;
}

TCB_INLINE TCB_DIRECT_TARGET tcb_status
TCB_DIRECT(read_cell)(const tcb_direct *direct, tcb_run_stage runs, tcb_field_stage field,
                      tcb_value_stage value, bool nullable, size_t row, void *out, tcb_error *error)
{
    /* An absent number is masked and not branched around: presence is often hard to predict, and a
     * wrong guess throws away the loads that are under way for later cells. Whoever reads a string
     * branches anyway, and its chain of loads is worth skipping. */
    uint64_t absent = nullable ? ~(unsigned)direct->presence[row / 8] >> row % 8 & 1 : 0;
    if (absent && value >= TCB_VALUE_STRING && value != TCB_VALUE_UUID) {
        memcpy(out, &(tcb_string){"", 0}, sizeof(tcb_string));
        return tcb_guard_check(direct->guard, TCB_ABSENT, error);
    }
    size_t slot;
    uint64_t number;
    bool is_code = value >= TCB_VALUE_ENTRY4 && field != TCB_FIELD_NONE;
    if (TCB_UNLIKELY(!tcb_direct_slot(direct, runs, row, &slot) ||
                     !tcb_direct_number(direct, field, is_code, slot, &number) ||
                     (is_code && number >= direct->entry_count) ||
                     !TCB_DIRECT(store_value)(direct, value, number, absent - 1, out)))
        return direct->general(direct, row, out, error);
    return tcb_guard_check(direct->guard, absent ? TCB_ABSENT : TCB_OK, error);
}

#define TCB_DEFINE_READER(name, runs, field, value, nullable)                                      \
    static TCB_DIRECT_TARGET TCB_ON_CACHE_LINE tcb_status TCB_DIRECT(name)(                        \
        const tcb_direct *direct, size_t row, void *out, tcb_error *error)                         \
    {                                                                                              \
        return TCB_DIRECT(read_cell)(direct, runs, field, value, nullable, row, out, error);       \
    }
#define TCB_DEFINE_SHAPE(runs, field, value)                                                       \
    TCB_DEFINE_READER(cell_##runs##_##field##_##value, TCB_##runs##_RUNS, TCB_FIELD_##field,       \
                      TCB_VALUE_##value, false)                                                    \
    TCB_DEFINE_READER(nullable_cell_##runs##_##field##_##value, TCB_##runs##_RUNS,                 \
                      TCB_FIELD_##field, TCB_VALUE_##value, true)
TCB_COMMON_SHAPES(TCB_DEFINE_SHAPE)
TCB_DEFINE_READER(cell_of_any_shape, direct->runs, direct->field, direct->value, direct->presence)
#undef TCB_DEFINE_SHAPE
#undef TCB_DEFINE_READER

tcb_cell_reader *TCB_DIRECT(cell_reader)(const tcb_direct *direct)
{
#define TCB_CHOOSE_SHAPE(runs, field, value)                                                       \
    case TCB_SHAPE_KEY(TCB_##runs##_RUNS, TCB_FIELD_##field, TCB_VALUE_##value):                   \
        return direct->presence ? TCB_DIRECT(nullable_cell_##runs##_##field##_##value)             \
                                : TCB_DIRECT(cell_##runs##_##field##_##value);
    switch (TCB_SHAPE_KEY(direct->runs, direct->field, direct->value)) {
        TCB_COMMON_SHAPES(TCB_CHOOSE_SHAPE)
    default: return TCB_DIRECT(cell_of_any_shape);
    }
#undef TCB_CHOOSE_SHAPE
}
