#include "codec/dictionary/encode.h"

#include "codec/packed/encode.h"
#include "kernels/kernels.h"

enum {
    /* A dictionary this large leaves the cache, so it pays to ask whether it can win at all. */
    LARGE_DICTIONARY = 1 << 15,
    SKETCH_BITS_PER_VALUE = 4
};

static const tcb_pool *entries_of(const tcb_dictionaries *made)
{
    return made->values->element == TCB_STRING ? &made->values->strings : &made->numbers;
}

static tcb_ints indexes_of(const tcb_dictionaries *made, tcb_encoding family)
{
    if (made->values->element != TCB_STRING)
        return tcb_ints_of(&made->number_indexes, NULL);
    return tcb_ints_of(&made->values->items, family == TCB_DICT_FRONT ? made->sorted.ranks : NULL);
}

/* With or without runs, each entry is stored and has its index written once. `runs` of equal
 * numbers is a lower bound too. */
static uint64_t least_number_dictionary_size(const tcb_items *items, uint64_t distinct,
                                             uint64_t runs)
{
    uint64_t counters = TCB_MAX(distinct, TCB_MIN(items->count, 2 * runs));
    return distinct * items->width + tcb_least_index_bytes(counters, distinct);
}

/* For a number of 4 or 8 bytes. Its top bits are well enough mixed for a bound. */
TCB_INLINE uint64_t mix_number(const uint8_t *number, size_t width)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t word = (width == 4 ? tcb_load_u32(number) : tcb_load_u64(number)) * odd;
    return (word ^ word >> 32) * odd;
}

/* Equal numbers set the same bit, so there are at least as many distinct ones as bits set. */
static tcb_status sketch_number_dictionary(const tcb_items *items, tcb_heap *heap,
                                           uint64_t *least_size, tcb_error *error)
{
    uint64_t wanted = TCB_MIN((uint64_t)items->count * SKETCH_BITS_PER_VALUE, TCB_MAX_ROWS);
    unsigned place_bits = tcb_bit_width(wanted);
    size_t bits = (size_t)1 << place_bits;
    uint8_t *sketch;
    TCB_TRY(tcb_allocate(heap, bits / 8, &sketch, error));
    memset(sketch, 0, bits / 8);
    _Alignas(uint64_t) uint8_t numbers[TCB_ENCODE_BATCH * sizeof(uint64_t)];
    uint32_t places[TCB_ENCODE_BATCH];
    uint64_t runs = 0;
    for (size_t first = 0; first < items->count; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(items->count - first, TCB_ENCODE_BATCH);
        tcb_items_read(items, first, count, numbers);
        for (size_t i = 0; i < count; i++)
            places[i] = (uint32_t)(mix_number(numbers + i * items->width, items->width) >>
                                   (64 - place_bits));
        for (size_t i = 0; i < count; i++) {
            sketch[places[i] / 8] |= (uint8_t)(1U << places[i] % 8);
            runs += i && places[i] != places[i - 1];
        }
    }
    *least_size =
        least_number_dictionary_size(items, tcb_kernels()->count_bits(sketch, bits), runs);
    tcb_release(heap, sketch, bits / 8);
    return TCB_OK;
}

static tcb_status index_number_batch(tcb_dictionaries *made, size_t first, tcb_error *error)
{
    const tcb_items *items = &made->values->items;
    size_t count = TCB_MIN(items->count - first, TCB_ENCODE_BATCH);
    _Alignas(uint64_t) char numbers[TCB_ENCODE_BATCH * sizeof(uint64_t)];
    tcb_string keys[TCB_ENCODE_BATCH];
    int32_t indexes[TCB_ENCODE_BATCH];
    tcb_items_read(items, first, count, numbers);
    for (size_t i = 0; i < count; i++)
        keys[i] = (tcb_string){numbers + i * items->width, items->width};
    TCB_TRY(tcb_pool_add(&made->numbers, keys, count, indexes, error));
    TCB_TRY(tcb_items_append(&made->number_indexes, indexes, count, error));
    tcb_items_settle(&made->number_indexes);
    return TCB_OK;
}

/* Gives up with TCB_ABSENT once the dictionary is sure to pass `limit` bytes. */
static tcb_status index_numbers(tcb_dictionaries *made, uint64_t limit, tcb_error *error)
{
    const tcb_items *items = &made->values->items;
    uint64_t sketched = 0;
    for (size_t first = 0; first < items->count; first += TCB_ENCODE_BATCH) {
        TCB_TRY(index_number_batch(made, first, error));
        if (made->numbers.count > LARGE_DICTIONARY && !sketched)
            TCB_TRY(sketch_number_dictionary(items, made->arena.heap, &sketched, error));
        if (sketched > limit || least_number_dictionary_size(items, made->numbers.count, 0) > limit)
            return TCB_ABSENT;
    }
    tcb_pool_freeze(&made->numbers);
    return TCB_OK;
}

/* In every family, the encoding with runs has the next number. */
static void offer_family(tcb_menu *menu, tcb_choice entries, const tcb_int_shape *indexes)
{
    entries.cost += indexes->count * TCB_COST_LOOKUP;
    tcb_offer_ints(menu, entries, indexes, TCB_VARINT);
    entries.encoding++;
    tcb_offer_ints(menu, entries, indexes, TCB_RLE);
}

static tcb_choice plain_entries(const tcb_dictionaries *made)
{
    const tcb_pool *pool = entries_of(made);
    tcb_choice choice = {.encoding = TCB_DICT, .size = tcb_counter_size(pool->count)};
    if (made->values->element != TCB_STRING) {
        choice.size += pool->text.bytes;
        choice.cost = TCB_COST_FIRST_USE / 4 + (uint64_t)pool->count * TCB_COST_LOOKUP;
        return choice;
    }
    for (size_t i = 0; i < pool->count; i++)
        choice.size += tcb_string_raw_size(tcb_pool_entries(pool)[i]);
    choice.seek_size = tcb_seek_estimate(pool->count, TCB_SEEK_STRINGS);
    choice.cost = TCB_COST_FIRST_USE + (uint64_t)pool->count * TCB_COST_RAW_STRING;
    return choice;
}

static tcb_choice front_coded_entries(tcb_encoding family, const tcb_front_list *list)
{
    return (tcb_choice){.encoding = (uint8_t)family,
                        .size = list->size,
                        .seek_size = tcb_seek_estimate(list->count, TCB_SEEK_FRONT_ENTRIES),
                        .cost = (uint64_t)2 * TCB_COST_FIRST_USE +
                                (uint64_t)list->count * TCB_COST_FRONT_ENTRY};
}

static tcb_status offer_front_coded(tcb_menu *menu, tcb_dictionaries *made, tcb_error *error)
{
    TCB_TRY(tcb_front_list_build(&made->sorted, entries_of(made), &made->arena, error));
    tcb_ints ranks = indexes_of(made, TCB_DICT_FRONT);
    tcb_int_shape shape = tcb_measure_ints(&ranks, false);
    offer_family(menu, front_coded_entries(TCB_DICT_FRONT, &made->sorted), &shape);
    return TCB_OK;
}

static tcb_status offer_segmented(tcb_menu *menu, tcb_dictionaries *made,
                                  const tcb_int_shape *indexes, tcb_error *error)
{
    tcb_segments *segments = &made->segments;
    uint64_t limit = tcb_menu_limit(menu);
    limit -= TCB_MIN(limit, TCB_MIN(indexes->values.counter_bytes, indexes->values.run_bytes));
    tcb_status status = tcb_segments_build(segments, entries_of(made), limit, &made->arena, error);
    if (status != TCB_OK || segments->size > limit) {
        tcb_segments_release(segments);
        return TCB_MIN(status, TCB_OK);
    }
    tcb_choice entries = front_coded_entries(TCB_DICT_SEG, &segments->list);
    entries.size = segments->size;
    entries.seek_size +=
        tcb_seek_estimate(segments->piece_counts.count, TCB_SEEK_SEGMENTED_ENTRIES);
    entries.cost += TCB_COST_FIRST_USE + (uint64_t)entries_of(made)->count * TCB_COST_FRONT_ENTRY +
                    (uint64_t)segments->pieces.count * TCB_COST_SEGMENT_PIECE;
    offer_family(menu, entries, indexes);
    return TCB_OK;
}

tcb_status tcb_offer_dictionaries(tcb_menu *menu, const tcb_value_list *values, uint32_t version,
                                  tcb_heap *heap, tcb_dictionaries **made, tcb_error *error)
{
    TCB_TRY(tcb_allocate(heap, sizeof **made, made, error));
    **made = (tcb_dictionaries){.values = values,
                                .numbers = tcb_pool_start(heap),
                                .number_indexes = tcb_items_start(sizeof(int32_t), heap),
                                .segments = tcb_segments_start(heap),
                                .arena.heap = heap};
    tcb_status status =
        values->element == TCB_STRING ? TCB_OK : index_numbers(*made, tcb_menu_limit(menu), error);
    if (status != TCB_OK) {
        tcb_dictionaries_release(*made);
        *made = NULL;
        return TCB_MIN(status, TCB_OK);
    }
    tcb_ints indexes = indexes_of(*made, TCB_DICT);
    tcb_int_shape shape = tcb_measure_ints(&indexes, false);
    offer_family(menu, plain_entries(*made), &shape);
    if (tcb_stream_allows(values->element, TCB_DICT_FRONT, version))
        TCB_TRY(offer_front_coded(menu, *made, error));
    if (tcb_stream_allows(values->element, TCB_DICT_SEG, version))
        TCB_TRY(offer_segmented(menu, *made, &shape, error));
    return TCB_OK;
}

static uint8_t *put_plain_entries(uint8_t *out, const tcb_dictionaries *made)
{
    const tcb_pool *pool = entries_of(made);
    out += tcb_counter_put(out, pool->count);
    for (size_t i = 0; i < pool->count; i++) {
        tcb_string entry = tcb_pool_entries(pool)[i];
        if (made->values->element == TCB_STRING)
            out = tcb_put_string(out, entry);
        else
            out = (uint8_t *)memcpy(out, entry.data, entry.size) + entry.size;
    }
    return out;
}

uint8_t *tcb_put_dictionary(uint8_t *out, const tcb_dictionaries *dictionaries,
                            const tcb_choice *choice)
{
    tcb_encoding family = (tcb_encoding)(choice->encoding - (choice->inner == TCB_RLE));
    if (family == TCB_DICT)
        out = put_plain_entries(out, dictionaries);
    else if (family == TCB_DICT_FRONT)
        out = tcb_put_front_list(out, &dictionaries->sorted);
    else
        out = tcb_put_segments(out, &dictionaries->segments);
    tcb_ints indexes = indexes_of(dictionaries, family);
    return tcb_put_ints(out, &indexes, choice->inner, choice->counter_size);
}

void tcb_dictionaries_release(tcb_dictionaries *dictionaries)
{
    if (!dictionaries)
        return;
    tcb_pool_release(&dictionaries->numbers);
    tcb_items_release(&dictionaries->number_indexes);
    tcb_segments_release(&dictionaries->segments);
    tcb_arena_release(&dictionaries->arena);
    tcb_release(dictionaries->arena.heap, dictionaries, sizeof *dictionaries);
}
