/* One stage of direct access over many rows. A template, as cells_template.h is.
 *
 * Each loop works on a copy of the description, which the stores cannot touch and so stays in
 * registers. A loop that waits on memory does nothing else, so that many loads are under way.
 * A variant that has vector steps, as x86/direct.h does, also defines TCB_DIRECT_STEPS. */

TCB_INLINE TCB_DIRECT_TARGET bool TCB_DIRECT(slots_of)(tcb_direct direct, tcb_run_stage runs,
                                                       const uint32_t *rows, uint32_t *slots,
                                                       size_t count)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++) {
        size_t slot;
        if (TCB_UNLIKELY(!tcb_direct_slot(&direct, runs, rows[i], &slot)))
            return false;
        slots[i] = (uint32_t)slot;
    }
    return true;
}

TCB_DIRECT_TARGET bool TCB_DIRECT(gather_slots)(const tcb_direct *direct, const uint32_t *rows,
                                                uint32_t *slots, size_t count)
{
#ifdef TCB_DIRECT_STEPS
    size_t done = tcb_step_slots(direct, rows, slots, count);
    rows += done;
    slots += done;
    count -= done;
#endif
    if (direct->runs == TCB_SHORT_RUNS)
        return TCB_DIRECT(slots_of)(*direct, TCB_SHORT_RUNS, rows, slots, count);
    return TCB_DIRECT(slots_of)(*direct, TCB_LONG_RUNS, rows, slots, count);
}

TCB_INLINE TCB_DIRECT_TARGET bool TCB_DIRECT(numbers_of)(tcb_direct direct, tcb_field_stage field,
                                                         size_t size, const uint32_t *slots,
                                                         size_t first, uint8_t *out, size_t count)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++) {
        uint64_t number;
        if (TCB_UNLIKELY(
                !tcb_direct_number(&direct, field, false, slots ? slots[i] : first + i, &number)))
            return false;
        memcpy(out + i * size, &number, size);
    }
    return true;
}

TCB_INLINE TCB_DIRECT_TARGET bool TCB_DIRECT(any_numbers_of)(const tcb_direct *direct,
                                                             const uint32_t *slots, size_t first,
                                                             void *out, size_t count)
{
#define TCB_NUMBERS(field, size)                                                                   \
    TCB_DIRECT(numbers_of)(*direct, field, size, slots, first, out, count)
    switch (direct->field) {
    case TCB_FIELD_SEQUENCE: return TCB_NUMBERS(TCB_FIELD_SEQUENCE, 4);
    case TCB_FIELD_COUNTER1: return TCB_NUMBERS(TCB_FIELD_COUNTER1, 4);
    case TCB_FIELD_COUNTER2: return TCB_NUMBERS(TCB_FIELD_COUNTER2, 4);
    case TCB_FIELD_COUNTER3: return TCB_NUMBERS(TCB_FIELD_COUNTER3, 4);
    case TCB_FIELD_COUNTER_WIDE: return TCB_NUMBERS(TCB_FIELD_COUNTER_WIDE, 4);
    case TCB_FIELD_BITS:
        return direct->value == TCB_VALUE_I64 ? TCB_NUMBERS(TCB_FIELD_BITS, 8)
                                              : TCB_NUMBERS(TCB_FIELD_BITS, 4);
    case TCB_FIELD_NONE: break;
    }
    return false;
#undef TCB_NUMBERS
}

TCB_DIRECT_TARGET bool TCB_DIRECT(gather_numbers)(const tcb_direct *direct, const uint32_t *slots,
                                                  size_t first, void *out, size_t count)
{
#ifdef TCB_DIRECT_STEPS
    size_t done = tcb_step_numbers(direct, slots, first, out, count);
    slots = slots ? slots + done : NULL;
    first += done;
    out = (int32_t *)out + done * (direct->value == TCB_VALUE_I64 ? 2 : 1);
    count -= done;
#endif
    if (slots)
        return TCB_DIRECT(any_numbers_of)(direct, slots, 0, out, count);
    return TCB_DIRECT(any_numbers_of)(direct, NULL, first, out, count);
}

TCB_INLINE TCB_DIRECT_TARGET bool TCB_DIRECT(spans_of)(tcb_direct direct, tcb_value_stage value,
                                                       const uint32_t *codes, size_t first,
                                                       void *out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tcb_string text;
        if (TCB_UNLIKELY(!tcb_direct_span(&direct, value, codes ? codes[i] : first + i, &text)))
            return false;
        if (value == TCB_VALUE_UUID)
            memcpy((tcb_uuid *)out + i, text.data, sizeof(tcb_uuid));
        else
            ((tcb_string *)out)[i] = text;
    }
    return true;
}

TCB_DIRECT_TARGET bool TCB_DIRECT(gather_spans)(const tcb_direct *direct, const uint32_t *codes,
                                                size_t first, void *out, size_t count)
{
    if (direct->value != TCB_VALUE_TEXT || !direct->offsets.lows)
        return TCB_DIRECT(spans_of)(*direct, direct->value, codes, first, out, count);
#ifdef TCB_DIRECT_STEPS
    size_t done = tcb_step_texts(direct, codes, first, out, count);
    codes = codes ? codes + done : NULL;
    first += done;
    out = (tcb_string *)out + done;
    count -= done;
#endif
    if (codes)
        return TCB_DIRECT(spans_of)(*direct, TCB_VALUE_TEXT, codes, 0, out, count);
    return TCB_DIRECT(spans_of)(*direct, TCB_VALUE_TEXT, NULL, first, out, count);
}

TCB_DIRECT_TARGET void TCB_DIRECT(gather_bits)(const uint8_t *bits, const uint32_t *rows,
                                               uint8_t *out, size_t count)
{
    size_t first = 0;
#ifdef TCB_DIRECT_STEPS
    first = tcb_step_gather_bits(bits, rows, out, count);
#endif
    for (; first < count; first += 64) {
        size_t step = TCB_MIN(count - first, 64);
        uint64_t word = 0;
        TCB_UNROLL_BY(4)
        for (size_t i = first + step; i-- > first;)
            word = word << 1 | (bits[rows[i] / 8] >> rows[i] % 8 & 1);
        memcpy(out + first / 8, &word, tcb_bitmap_size(step));
    }
}

enum { TCB_DIRECT(FILL_STEP) = 32 };

TCB_INLINE TCB_DIRECT_TARGET void TCB_DIRECT(fill_with)(uint8_t *out, size_t count,
                                                        const uint8_t *value, size_t width)
{
    uint8_t pattern[TCB_DIRECT(FILL_STEP)];
    size_t size = count * width, at = 0;
    TCB_UNROLL_BY(32)
    for (size_t i = 0; i < sizeof pattern; i += width)
        memcpy(pattern + i, value, width);
    TCB_UNROLL_BY(4)
    for (; size - at >= sizeof pattern; at += sizeof pattern)
        memcpy(out + at, pattern, sizeof pattern);
    for (; at < size; at += width)
        memcpy(out + at, pattern, width);
}

TCB_DIRECT_TARGET void TCB_DIRECT(fill)(void *out, size_t count, const void *value, size_t width)
{
    switch (width) {
    case 1: memset(out, *(const uint8_t *)value, count); break;
    case 4: TCB_DIRECT(fill_with)(out, count, value, 4); break;
    case 8: TCB_DIRECT(fill_with)(out, count, value, 8); break;
    default: TCB_DIRECT(fill_with)(out, count, value, 16); break;
    }
}

TCB_INLINE TCB_DIRECT_TARGET void TCB_DIRECT(expand_with)(const uint8_t *values, size_t width,
                                                          const uint32_t *starts, uint8_t *out,
                                                          size_t count)
{
    for (size_t first = 0; first < count; first += 32) {
        uint32_t word = starts[first / 32];
#ifdef TCB_DIRECT_STEPS
        if (width <= 8 && word && count - first >= 32) {
            tcb_step_expand(values, width, word, out + first * width);
            values += tcb_ones(word) * width;
            continue;
        }
#endif
        if (!word && count - first >= 32) {
            TCB_DIRECT(fill_with)(out + first * width, 32, values, width);
            continue;
        }
        TCB_UNROLL_BY(4)
        for (size_t i = first; i < TCB_MIN(count, first + 32); i++, word >>= 1) {
            values += (word & 1) * width;
            memcpy(out + i * width, values, width);
        }
    }
}

TCB_DIRECT_TARGET void TCB_DIRECT(expand_runs)(const void *values, size_t width,
                                               const uint32_t *starts, void *out, size_t count)
{
    switch (width) {
    case 1: TCB_DIRECT(expand_with)(values, 1, starts, out, count); break;
    case 4: TCB_DIRECT(expand_with)(values, 4, starts, out, count); break;
    case 8: TCB_DIRECT(expand_with)(values, 8, starts, out, count); break;
    default: TCB_DIRECT(expand_with)(values, 16, starts, out, count); break;
    }
}
