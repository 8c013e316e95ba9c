#include "codec/encoder/stream.h"

/* Floats are widened, which is exact. */
static void read_as_doubles(const tcb_value_list *values, size_t first, size_t count, double *out)
{
    if (values->element == TCB_DOUBLE) {
        tcb_value_list_read(values, first, count, out);
        return;
    }
    int32_t bits[TCB_ENCODE_BATCH];
    tcb_value_list_read(values, first, count, bits);
    for (size_t i = 0; i < count; i++) {
        float narrow;
        memcpy(&narrow, &bits[i], sizeof narrow);
        out[i] = narrow;
    }
}

/* Comparing bits rules out -0, and the range rules out NaN. */
static bool is_whole_number(double value)
{
    if (!(value >= INT32_MIN && value <= INT32_MAX))
        return false;
    double whole = (int32_t)value;
    return tcb_load_u64(&whole) == tcb_load_u64(&value);
}

static bool are_whole_numbers(const tcb_value_list *values)
{
    double batch[TCB_ENCODE_BATCH];
    for (size_t first = 0; first < values->items.count; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(values->items.count - first, TCB_ENCODE_BATCH);
        read_as_doubles(values, first, count, batch);
        for (size_t i = 0; i < count; i++)
            if (!is_whole_number(batch[i]))
                return false;
    }
    return true;
}

static void read_whole_numbers(const tcb_ints *ints, uint64_t first, size_t count, int32_t *out)
{
    double batch[TCB_ENCODE_BATCH];
    read_as_doubles(ints->source, (size_t)first, count, batch);
    for (size_t i = 0; i < count; i++)
        out[i] = (int32_t)batch[i];
}

static tcb_ints ints_of_whole_numbers(const tcb_value_list *values)
{
    return (tcb_ints){values->items.count, read_whole_numbers, values, NULL};
}

static void offer_whole_numbers(tcb_menu *menu, const tcb_value_list *values)
{
    tcb_ints ints = ints_of_whole_numbers(values);
    tcb_int_shape shape = tcb_measure_ints(&ints, true);
    tcb_choice outer = {.encoding = TCB_WHOLE, .size = 1, .cost = shape.count * TCB_COST_LOOKUP};
    for (unsigned inner = TCB_VARINT; inner <= TCB_DELTA_RLE; inner++)
        tcb_offer_ints(menu, outer, &shape, inner);
}

static uint64_t raw_strings_size(const tcb_value_list *values)
{
    tcb_string strings[TCB_ENCODE_BATCH];
    uint64_t size = 0;
    for (size_t first = 0; first < values->items.count; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(values->items.count - first, TCB_ENCODE_BATCH);
        tcb_value_list_read(values, first, count, strings);
        for (size_t i = 0; i < count; i++)
            size += tcb_string_raw_size(strings[i]);
    }
    return size;
}

tcb_choice tcb_raw_choice(const tcb_value_list *values)
{
    uint64_t count = values->items.count;
    if (values->element == TCB_STRING)
        return (tcb_choice){.size = raw_strings_size(values),
                            .seek_size = tcb_seek_estimate(count, TCB_SEEK_STRINGS),
                            .cost = TCB_COST_FIRST_USE + count * TCB_COST_RAW_STRING};
    if (values->element != TCB_ENUM)
        return (tcb_choice){.size = count * tcb_raw_width(values->element),
                            .cost = count * TCB_COST_RAW};
    tcb_ints ints = tcb_ints_of(&values->items, NULL);
    return (tcb_choice){.size = tcb_measure_ints(&ints, false).values.counter_bytes};
}

/* An enum's RAW form is a VARINT by another number. */
static void offer_integers(tcb_menu *menu, tcb_stream_plan *plan, uint32_t version)
{
    tcb_element element = plan->values->element;
    tcb_ints ints = tcb_ints_of(&plan->values->items, NULL);
    tcb_int_shape shape = tcb_measure_ints(&ints, element == TCB_INT);
    if (element == TCB_ENUM)
        tcb_offer_ints(menu, (tcb_choice){.encoding = TCB_RAW}, &shape, TCB_VARINT);
    for (unsigned encoding = TCB_VARINT; encoding <= TCB_DELTA_RLE; encoding++)
        if (tcb_stream_allows(element, encoding, version))
            tcb_offer_ints(menu, (tcb_choice){.encoding = (uint8_t)encoding}, &shape, encoding);
    plan->packing = tcb_packing_between(&plan->values->items, shape.min, shape.max);
}

/* Sizing these is cheap, so it comes first and gives the dictionaries a size to beat. */
static void offer_without_dictionary(tcb_menu *menu, tcb_stream_plan *plan, uint32_t version)
{
    const tcb_value_list *values = plan->values;
    if (values->element != TCB_ENUM)
        tcb_menu_offer(menu, tcb_raw_choice(values));
    if (tcb_stream_allows(values->element, TCB_RLE, version))
        offer_integers(menu, plan, version);
    if (tcb_stream_allows(values->element, TCB_WHOLE, version) && are_whole_numbers(values))
        offer_whole_numbers(menu, values);
    if (!tcb_stream_allows(values->element, TCB_BITPACK, version) || !values->items.count)
        return;
    if (values->element == TCB_BIGINT)
        plan->packing = tcb_packing_of_bigints(&values->items);
    tcb_offer_bitpack(menu, &plan->packing);
}

static void sort_menu_by_encoding(tcb_menu *menu)
{
    for (size_t i = 1; i < menu->count; i++) {
        tcb_choice choice = menu->choices[i];
        size_t at = i;
        for (; at && menu->choices[at - 1].encoding > choice.encoding; at--)
            menu->choices[at] = menu->choices[at - 1];
        menu->choices[at] = choice;
    }
}

tcb_status tcb_offer_stream(tcb_menu *menu, tcb_stream_plan *plan, uint32_t version, tcb_heap *heap,
                            tcb_error *error)
{
    offer_without_dictionary(menu, plan, version);
    if (tcb_stream_allows(plan->values->element, TCB_DICT, version))
        TCB_TRY(
            tcb_offer_dictionaries(menu, plan->values, version, heap, &plan->dictionaries, error));
    sort_menu_by_encoding(menu);
    return TCB_OK;
}

uint8_t *tcb_put_raw(uint8_t *out, const tcb_value_list *values, size_t first, size_t count)
{
    if (values->element == TCB_ENUM) {
        tcb_ints ints = tcb_ints_of(&values->items, NULL);
        return tcb_put_counters(out, &ints, first, count, 0);
    }
    /* Values are read through this because `out` is not aligned for their type. */
    union {
        tcb_string strings[TCB_ENCODE_BATCH];
        tcb_value fixed[TCB_ENCODE_BATCH];
    } batch;
    size_t width = tcb_raw_width(values->element);
    for (size_t done = 0; done < count; done += TCB_ENCODE_BATCH) {
        size_t step = TCB_MIN(count - done, TCB_ENCODE_BATCH);
        tcb_value_list_read(values, first + done, step, &batch);
        if (values->element == TCB_STRING)
            for (size_t i = 0; i < step; i++)
                out = tcb_put_string(out, batch.strings[i]);
        else
            out = (uint8_t *)memcpy(out, batch.fixed, step * width) + step * width;
    }
    return out;
}

uint8_t *tcb_put_stream(uint8_t *out, const tcb_stream_plan *plan, const tcb_choice *choice)
{
    const tcb_value_list *values = plan->values;
    if (choice->encoding == TCB_BITPACK)
        return tcb_put_bitpack(out, &plan->packing, choice);
    if (choice->inner == TCB_RAW)
        return tcb_put_raw(out, values, 0, values->items.count);
    tcb_ints ints = tcb_ints_of(&values->items, NULL);
    if (choice->encoding == TCB_WHOLE) {
        *out++ = choice->inner;
        ints = ints_of_whole_numbers(values);
    } else if (choice->encoding >= TCB_DICT) {
        return tcb_put_dictionary(out, plan->dictionaries, choice);
    }
    return tcb_put_ints(out, &ints, choice->inner, choice->counter_size);
}
