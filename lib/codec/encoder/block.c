#include "codec/encoder/block.h"

static bool has_lengths(const tcb_block_rows *rows)
{
    return rows->type.array && !rows->type.fixed_length;
}

static void offer_bitmap_forms(tcb_menu *menu, const tcb_block_plan *plan,
                               const tcb_bit_list *bitmap, tcb_survey survey)
{
    bool tagged = plan->version >= TCB_SINCE_SIGNED_HEADER;
    if (tagged && survey != TCB_SURVEY_RAW)
        tcb_offer_bitmap(menu, bitmap);
    else
        tcb_menu_offer(menu, (tcb_choice){.size = (uint64_t)tagged + bitmap->bytes.size});
}

/* The ways to store the lengths within ARRAY, each with the bytes that name the encodings. */
static void offer_length_forms(tcb_menu *menu, const tcb_block_rows *rows,
                               const tcb_int_shape *lengths)
{
    if (!has_lengths(rows)) {
        tcb_menu_offer(menu, (tcb_choice){.size = 1});
        return;
    }
    tcb_offer_ints(menu, (tcb_choice){.size = 2}, lengths, TCB_VARINT);
    tcb_offer_ints(menu, (tcb_choice){.size = 2}, lengths, TCB_RLE);
}

static tcb_choice compose_array(tcb_choice elements, tcb_choice lengths)
{
    elements.composed = true;
    elements.lengths = lengths.inner;
    elements.length_size = lengths.counter_size;
    return tcb_choice_with(elements, lengths);
}

/* Lengths among the elements keep a reader from addressing either. */
static tcb_choice interleave_array(tcb_choice raw, const tcb_int_shape *lengths)
{
    tcb_choice walk = {.size = lengths->values.counter_bytes,
                       .seek_size = tcb_seek_estimate(lengths->count, TCB_SEEK_RAW_ARRAYS),
                       .cost = lengths->count * TCB_COST_RAW_ARRAY};
    return tcb_choice_with(raw, walk);
}

static tcb_status offer_arrays(tcb_menu *menu, tcb_block_plan *plan, tcb_survey survey,
                               tcb_heap *heap, tcb_error *error)
{
    const tcb_block_rows *rows = plan->rows;
    tcb_ints length_ints = tcb_ints_of(&rows->lengths, NULL);
    tcb_int_shape shape = tcb_measure_ints(&length_ints, false);
    tcb_choice raw = tcb_raw_choice(&rows->values);
    bool composes = tcb_block_allows(rows->type, TCB_ARRAY, plan->version) &&
                    (survey != TCB_SURVEY_RAW || has_lengths(rows));
    if (!composes || survey != TCB_SURVEY_RAW)
        tcb_menu_offer(menu, interleave_array(raw, &shape));
    if (!composes)
        return TCB_OK;

    tcb_choice length_room[TCB_MOST_CHOICES], element_room[TCB_MOST_CHOICES];
    tcb_menu lengths = {.choices = length_room};
    tcb_menu elements = {.choices = element_room, .complete = menu->complete};
    offer_length_forms(&lengths, rows, &shape);
    if (survey == TCB_SURVEY_RAW) {
        tcb_menu_offer(menu, compose_array(raw, lengths.choices[0]));
        return TCB_OK;
    }
    TCB_TRY(tcb_offer_stream(&elements, &plan->stream, plan->version, heap, error));
    for (size_t i = 0; i < elements.count; i++)
        for (size_t k = 0; k < lengths.count; k++)
            tcb_menu_offer(menu, compose_array(elements.choices[i], lengths.choices[k]));
    return TCB_OK;
}

static tcb_status fill_menu(tcb_menu *menu, size_t which, tcb_block_plan *plan, tcb_survey survey,
                            tcb_heap *heap, tcb_error *error)
{
    const tcb_block_rows *rows = plan->rows;
    if (which == TCB_ROW_BITMAP_MENU && rows->type.nullable)
        offer_bitmap_forms(menu, plan, &rows->row_bits, survey);
    if (which == TCB_ELEMENT_BITMAP_MENU && rows->type.element_nullable)
        offer_bitmap_forms(menu, plan, &rows->element_bits, survey);
    if (which != TCB_VALUES_MENU)
        return TCB_OK;
    if (rows->type.array)
        return offer_arrays(menu, plan, survey, heap, error);
    if (survey != TCB_SURVEY_RAW)
        return tcb_offer_stream(menu, &plan->stream, plan->version, heap, error);
    tcb_menu_offer(menu, tcb_raw_choice(&rows->values));
    return TCB_OK;
}

tcb_status tcb_survey_block(tcb_block_plan *plan, const tcb_block_rows *rows, uint32_t version,
                            tcb_survey survey, tcb_arena *arena, tcb_error *error)
{
    *plan = (tcb_block_plan){.rows = rows, .version = version, .stream.values = &rows->values};
    for (size_t i = 0; i < TCB_BLOCK_MENUS; i++) {
        tcb_choice room[TCB_MOST_CHOICES];
        tcb_menu menu = {.choices = room, .complete = survey == TCB_SURVEY_COMPLETE};
        TCB_TRY(fill_menu(&menu, i, plan, survey, arena->heap, error));
        if (!menu.count)
            continue;
        menu.chosen = tcb_menu_smallest(&menu);
        TCB_TRY(tcb_arena_allocate(arena, menu.count * sizeof *room, &menu.choices, error));
        memcpy(menu.choices, room, menu.count * sizeof *room);
        plan->menus[i] = menu;
    }
    return TCB_OK;
}

static const tcb_choice *chosen_from(const tcb_block_plan *plan, size_t menu)
{
    return &plan->menus[menu].choices[plan->menus[menu].chosen];
}

uint64_t tcb_block_plan_size(const tcb_block_plan *plan)
{
    const tcb_block_rows *rows = plan->rows;
    uint64_t size =
        rows->type.element_nullable ? tcb_counter_size((int64_t)rows->element_bits.count) : 0;
    for (size_t i = 0; i < TCB_BLOCK_MENUS; i++)
        size += plan->menus[i].count ? chosen_from(plan, i)->size : 0;
    return size;
}

tcb_descriptor tcb_block_plan_descriptor(const tcb_block_plan *plan, int32_t tag)
{
    const tcb_choice *values = chosen_from(plan, TCB_VALUES_MENU);
    tcb_descriptor descriptor = tcb_type_descriptor(plan->rows->type, tag, plan->version);
    descriptor.encoding = values->composed ? (uint8_t)TCB_ARRAY : values->encoding;
    descriptor.size = (uint32_t)tcb_block_plan_size(plan);
    return descriptor;
}

size_t tcb_block_plan_raw_tail(const tcb_block_plan *plan)
{
    const tcb_choice *values = chosen_from(plan, TCB_VALUES_MENU);
    if (values->encoding != TCB_RAW || (has_lengths(plan->rows) && !values->composed))
        return 0;
    return plan->rows->values.items.count * tcb_raw_width(plan->rows->type.element);
}

static uint8_t *put_row_bitmap(uint8_t *out, const tcb_block_plan *plan)
{
    const tcb_bit_list *bitmap = &plan->rows->row_bits;
    if (plan->version >= TCB_SINCE_SIGNED_HEADER)
        return tcb_put_bitmap(out, bitmap, chosen_from(plan, TCB_ROW_BITMAP_MENU));
    tcb_copy_bits_to(out, 0, bitmap->bytes.data, 0, bitmap->count);
    return out + bitmap->bytes.size;
}

static void put_interleaved_arrays(uint8_t *out, const tcb_block_rows *rows)
{
    uint32_t lengths[TCB_ENCODE_BATCH];
    size_t element = 0;
    for (size_t first = 0; first < rows->count; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(rows->count - first, TCB_ENCODE_BATCH);
        tcb_items_read(&rows->lengths, first, count, lengths);
        for (size_t i = 0; i < count; element += lengths[i++]) {
            out += tcb_counter_put(out, lengths[i]);
            out = tcb_put_raw(out, &rows->values, element, lengths[i]);
        }
    }
}

static uint8_t *put_array_start(uint8_t *out, const tcb_block_rows *rows, const tcb_choice *choice)
{
    *out++ = choice->encoding;
    if (!has_lengths(rows))
        return out;
    *out++ = choice->lengths == TCB_RLE ? TCB_RLE : TCB_RAW;
    tcb_ints lengths = tcb_ints_of(&rows->lengths, NULL);
    return tcb_put_ints(out, &lengths, choice->lengths, choice->length_size);
}

void tcb_put_block(uint8_t *out, const tcb_block_plan *plan)
{
    const tcb_block_rows *rows = plan->rows;
    if (rows->type.nullable)
        out = put_row_bitmap(out, plan);
    if (rows->type.element_nullable) {
        out += tcb_counter_put(out, (int64_t)rows->element_bits.count);
        out = tcb_put_bitmap(out, &rows->element_bits, chosen_from(plan, TCB_ELEMENT_BITMAP_MENU));
    }
    const tcb_choice *values = chosen_from(plan, TCB_VALUES_MENU);
    if (values->composed)
        tcb_put_stream(put_array_start(out, rows, values), &plan->stream, values);
    else if (has_lengths(rows))
        put_interleaved_arrays(out, rows);
    else
        tcb_put_stream(out, &plan->stream, values);
}
