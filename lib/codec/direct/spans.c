/* Items of varying size that stored offsets locate: strings, dictionary entries and bytes.
 *
 * Nothing is built for them. A group of neighbours is checked the first time that one of them is
 * read, against the checksums and for UTF-8, and a bit remembers that. */
#include "codec/direct/direct.h"
#include "kernels/scalar.h"

enum {
    /* A group is at most this many items, and on average this many bytes. */
    LARGEST_SPAN_SHIFT = 5,
    SPAN_GROUP_BYTES = 1024,
    /* A read with this many codes for each unchecked group has a use for nearly all of them. */
    CODES_FOR_EACH_GROUP = 8
};

tcb_status tcb_offsets_open(tcb_offsets *offsets, tcb_offsets_head head, uint32_t count,
                            tcb_input *lists, tcb_error *error)
{
    const uint8_t *list = tcb_input_next(lists);
    TCB_TRY(tcb_input_skip(lists, tcb_offsets_size(head, count), error));
    *offsets = (tcb_offsets){.lows = head.group > 1 ? list : NULL,
                             .bases = list + (size_t)tcb_offsets_lower_size(head, count),
                             .shift = tcb_lowest_bit(head.group),
                             .total = head.total};
    return TCB_OK;
}

tcb_status tcb_offsets_check(const tcb_offsets *offsets, tcb_block *home, size_t first, size_t end,
                             tcb_error *error)
{
    if (!home)
        return TCB_OK;
    if (offsets->lows)
        TCB_TRY(tcb_block_check_at(home, offsets->lows + first * sizeof(uint16_t),
                                   (end - first + 1) * sizeof(uint16_t), error));
    size_t group = first >> offsets->shift, groups = (end >> offsets->shift) - group + 1;
    return tcb_block_check_at(home, offsets->bases + group * sizeof(uint32_t),
                              groups * sizeof(uint32_t), error);
}

tcb_status tcb_spans_open_groups(tcb_values *values, tcb_arena *arena, tcb_error *error)
{
    const tcb_direct *direct = &values->described;
    unsigned shift = LARGEST_SPAN_SHIFT;
    while (shift && (uint64_t)direct->offsets.total << shift >
                        (uint64_t)direct->entry_count * SPAN_GROUP_BYTES)
        shift--;
    values->span_shift = shift;
    uint32_t groups = (uint32_t)tcb_divide_up(direct->entry_count, UINT64_C(1) << shift);
    return tcb_checklist_open(&values->span_groups, groups, arena, error);
}

tcb_status tcb_spans_open(tcb_values *values, tcb_parser *parser, tcb_value_stage stage,
                          uint32_t count, tcb_error *error)
{
    tcb_direct *direct = &values->described;
    tcb_offsets_head head = parser->stored.head.items;
    direct->value = stage;
    direct->entry_count = count;
    TCB_TRY(tcb_offsets_open(&direct->offsets, head, count, &parser->stored.lists, error));
    TCB_TRY(tcb_input_take(&parser->in, head.total, &direct->entries, error));
    return tcb_spans_open_groups(values, parser->arena, error);
}

static bool is_ascii_stretch(const uint8_t *bytes, size_t size)
{
    enum { STEP = 32 };
    if (size < STEP)
        return tcb_is_short_ascii(bytes, size);
    uint64_t seen = 0;
    for (size_t at = 0; at + STEP < size; at += STEP)
        seen |= (tcb_load_u64(bytes + at) | tcb_load_u64(bytes + at + 8)) |
                (tcb_load_u64(bytes + at + 16) | tcb_load_u64(bytes + at + 24));
    return !(seen & TCB_TOP_BITS) && tcb_is_short_ascii(bytes + size - STEP, STEP);
}

static tcb_status check_each_string(const tcb_values *values, size_t first, size_t end,
                                    tcb_error *error)
{
    for (size_t i = first; i < end; i++) {
        tcb_string text;
        if (!tcb_direct_span(&values->described, TCB_VALUE_TEXT, i, &text))
            return tcb_refuse_directory(values, error);
        const uint8_t *bytes = (const uint8_t *)text.data;
        if (!tcb_kernels()->is_utf8(bytes, text.size))
            return TCB_FAIL_AT(error, TCB_ERR_CORRUPT,
                               values->block->origin + (size_t)(bytes - values->block->data),
                               "a string is not UTF-8");
    }
    return TCB_OK;
}

/* Whether each of spans [first, end) starts where the one before ends. They then fill `stretch`. */
static bool find_stretch(const tcb_offsets *offsets, size_t first, size_t end, tcb_range *stretch)
{
    uint32_t from, start, size;
    bool sound = tcb_offsets_span(offsets, first, &from, &size);
    uint32_t to = from + size;
    size_t next = first + 1;
    /* Under one base, a span that starts out of place puts the last one out of place too. */
    if (offsets->lows && first >> offsets->shift == (end - 1) >> offsets->shift)
        for (; next + 1 < end; next++) {
            uint32_t pair = tcb_load_u32(offsets->lows + next * sizeof(uint16_t));
            to += (uint16_t)((pair >> 16) - pair);
        }
    for (; next < end; next++, to += size)
        sound &= tcb_offsets_span(offsets, next, &start, &size) && start == to;
    *stretch = (tcb_range){from, to - from};
    return sound;
}

static tcb_status check_span_group(tcb_values *values, size_t group, tcb_error *error)
{
    const tcb_direct *direct = &values->described;
    size_t first = group << values->span_shift;
    size_t end = TCB_MIN(first + ((size_t)1 << values->span_shift), direct->entry_count);
    TCB_TRY(tcb_offsets_check(&direct->offsets, values->lists, first, end, error));
    tcb_range stretch;
    if (!find_stretch(&direct->offsets, first, end, &stretch))
        return tcb_refuse_directory(values, error);
    const uint8_t *bytes = direct->entries + stretch.first;
    TCB_TRY(tcb_block_check_at(values->block, bytes, stretch.count, error));
    if (direct->value == TCB_VALUE_TEXT && !is_ascii_stretch(bytes, stretch.count))
        TCB_TRY(check_each_string(values, first, end, error));
    return TCB_OK;
}

tcb_status tcb_spans_check(tcb_values *values, size_t first, size_t end, tcb_error *error)
{
    if (first == end || !tcb_checklist_pending(&values->span_groups))
        return TCB_OK;
    size_t first_group = first >> values->span_shift, group = first_group;
    for (; group << values->span_shift < end; group++)
        if (!tcb_checklist_is_done(&values->span_groups, group))
            TCB_TRY(check_span_group(values, group, error));
    tcb_checklist_mark_range(&values->span_groups, first_group, group);
    return TCB_OK;
}

tcb_status tcb_spans_check_codes(tcb_values *values, const uint32_t *codes, size_t count,
                                 tcb_error *error)
{
    const tcb_checklist *groups = &values->span_groups;
    if (tcb_checklist_pending(groups) <= count / CODES_FOR_EACH_GROUP &&
        tcb_spans_check(values, 0, values->described.entry_count, NULL) == TCB_OK)
        return TCB_OK;
    unsigned shift = values->span_shift;
    for (size_t i = 0; i < count; i++)
        if (TCB_UNLIKELY(!tcb_checklist_is_done(groups, codes[i] >> shift)))
            TCB_TRY(tcb_spans_check(values, codes[i], (size_t)codes[i] + 1, error));
    return TCB_OK;
}
