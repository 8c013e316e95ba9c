#include "codec/dictionary/front_encode.h"

#include "base/sort.h"
#include "kernels/kernels.h"

enum {
    /* Sorted order is random in memory, so strings are fetched this far ahead. */
    FRONT_LOOKAHEAD = 16,
    /* Two counters, and a byte that the string before it lacks. */
    SMALLEST_FRONT_ENTRY = 3,
    /* Enough work to outweigh a look at whether to give up. */
    ENTRIES_PER_BOUND = 512
};

static size_t shared_prefix_size(tcb_string a, tcb_string b)
{
    size_t most = TCB_MIN(a.size, b.size), shared = 0;
    while (most - shared >= sizeof(uint64_t) &&
           tcb_load_u64(a.data + shared) == tcb_load_u64(b.data + shared))
        shared += sizeof(uint64_t);
    while (shared < most && a.data[shared] == b.data[shared])
        shared++;
    return shared;
}

/* The bytes that an entry adds to the previous entry, and the length of their shared prefix. */
static tcb_string front_coded_rest(const tcb_front_list *list, size_t place, size_t *shared)
{
    if (place + (size_t)2 * FRONT_LOOKAHEAD < list->count) {
        TCB_PREFETCH(&list->strings[list->order[place + (size_t)2 * FRONT_LOOKAHEAD]]);
        TCB_PREFETCH(list->strings[list->order[place + FRONT_LOOKAHEAD]].data);
    }
    tcb_string string = list->strings[list->order[place]];
    *shared = place ? shared_prefix_size(list->strings[list->order[place - 1]], string) : 0;
    return (tcb_string){string.data + *shared, string.size - *shared};
}

static tcb_status order_front_list(tcb_front_list *list, tcb_heap *heap, tcb_error *error)
{
    tcb_sort_entry *entries;
    uint64_t size = tcb_size_mul(list->count, 2 * sizeof *entries);
    TCB_TRY(tcb_allocate(heap, size, &entries, error));
    for (uint32_t i = 0; i < list->count; i++)
        entries[i] = (tcb_sort_entry){.row = i, .leads = !i};
    tcb_sort_strings(list->strings, entries, entries + list->count, list->count);
    for (size_t i = 0; i < list->count; i++)
        list->order[i] = entries[i].row;
    tcb_release(heap, entries, (size_t)size);
    return TCB_OK;
}

tcb_status tcb_front_list_build(tcb_front_list *list, const tcb_pool *pool, tcb_arena *arena,
                                tcb_error *error)
{
    *list = (tcb_front_list){.strings = tcb_pool_entries(pool), .count = pool->count};
    uint64_t array_size = (uint64_t)list->count * sizeof(uint32_t);
    TCB_TRY(tcb_arena_allocate(arena, array_size, &list->order, error));
    TCB_TRY(order_front_list(list, arena->heap, error));
    TCB_TRY(tcb_arena_allocate(arena, array_size, &list->places, error));
    for (uint32_t place = 0; place < list->count; place++)
        list->places[list->order[place]] = place;

    list->size = tcb_counter_size(list->count);
    for (size_t place = 0, shared; place < list->count; place++) {
        size_t rest = front_coded_rest(list, place, &shared).size;
        list->size += tcb_counter_size((int64_t)shared) + tcb_counter_size((int64_t)rest) + rest;
    }
    return TCB_OK;
}

tcb_status tcb_write_front_list(tcb_block_output *out, const tcb_front_list *list, tcb_error *error)
{
    TCB_TRY(tcb_write_counter_field(out, list->count, error));
    for (size_t place = 0, shared; place < list->count; place++) {
        tcb_string rest = front_coded_rest(list, place, &shared);
        TCB_TRY(tcb_write_counters(out->block, &(int32_t){(int32_t)shared}, 1, 0, error));
        TCB_TRY(tcb_write_strings(out, &rest, 1, false, error));
    }
    return TCB_OK;
}

typedef struct place_lookup {
    const uint32_t *places;
    tcb_list *out;
} place_lookup;

static tcb_status append_places(void *context, const tcb_frame *frame, tcb_error *error)
{
    const place_lookup *lookup = context;
    int32_t places[TCB_FRAME_VALUES];
    tcb_kernels()->gather(lookup->places, sizeof *places, frame->values, places, frame->count);
    return tcb_list_append(lookup->out, places, NULL, 0, frame->count, error);
}

tcb_status tcb_front_list_places(const tcb_front_list *list, const tcb_list *numbers,
                                 tcb_list *places, tcb_error *error)
{
    return tcb_list_derive(places, numbers, append_places, &(place_lookup){list->places, places},
                           error);
}

tcb_segments tcb_segments_start(tcb_spill *spill)
{
    tcb_list ints = tcb_list_start(TCB_AS_I32, spill);
    return (tcb_segments){.pool = tcb_pool_start(&spill->scratch),
                          .piece_counts = ints,
                          .pieces = ints,
                          .piece_places = ints};
}

/* Text is cut after a separator, and between a digit and anything else. */
TCB_INLINE bool is_segment_boundary(uint8_t before, uint8_t after)
{
    enum { DIGIT = 1, SEPARATOR = 2 };
    static const uint8_t kinds[UINT8_MAX + 1] = {
        ['0'] = DIGIT,     ['1'] = DIGIT,     ['2'] = DIGIT,      ['3'] = DIGIT,
        ['4'] = DIGIT,     ['5'] = DIGIT,     ['6'] = DIGIT,      ['7'] = DIGIT,
        ['8'] = DIGIT,     ['9'] = DIGIT,     ['_'] = SEPARATOR,  ['-'] = SEPARATOR,
        ['/'] = SEPARATOR, ['.'] = SEPARATOR, ['\\'] = SEPARATOR, [':'] = SEPARATOR,
        ['|'] = SEPARATOR, [' '] = SEPARATOR};
    return kinds[before] != (kinds[after] & DIGIT);
}

typedef struct piece_batch {
    tcb_string pieces[TCB_FRAME_VALUES];
    size_t count;
} piece_batch;

static tcb_status flush_pieces(tcb_segments *segments, piece_batch *batch, tcb_error *error)
{
    int32_t numbers[TCB_FRAME_VALUES];
    TCB_TRY(tcb_pool_add(&segments->pool, batch->pieces, batch->count, numbers, error));
    TCB_TRY(tcb_list_append(&segments->pieces, numbers, NULL, 0, batch->count, error));
    batch->count = 0;
    return TCB_OK;
}

/* Lists where pieces end, from `first` to `last`. Every byte is noted, and kept only if it is a
 * boundary, which spares a branch that random text would mispredict. */
static size_t find_piece_ends(tcb_string entry, uint32_t first, uint32_t last, uint32_t *ends)
{
    const uint8_t *bytes = (const uint8_t *)entry.data;
    bool is_end = last == entry.size;
    size_t count = 0;
    for (uint32_t at = first; at <= last - is_end; at++) {
        ends[count] = at;
        count += is_segment_boundary(bytes[at - 1], bytes[at]);
    }
    ends[count] = last;
    return count + is_end;
}

static tcb_status cut_entry(tcb_segments *segments, tcb_string entry, piece_batch *batch,
                            tcb_error *error)
{
    enum { STRETCH = TCB_FRAME_VALUES / 4 };
    uint32_t ends[STRETCH + 1], start = 0;
    int32_t pieces = 0;
    for (uint32_t done = 0; done < entry.size; done += STRETCH) {
        if (batch->count > TCB_FRAME_VALUES - STRETCH)
            TCB_TRY(flush_pieces(segments, batch, error));
        size_t count =
            find_piece_ends(entry, done + 1, TCB_MIN(done + STRETCH, (uint32_t)entry.size), ends);
        tcb_string *out = batch->pieces + batch->count;
        for (size_t i = 0; i < count; start = ends[i++])
            out[i] = (tcb_string){entry.data + start, ends[i] - start};
        batch->count += count;
        pieces += (int32_t)count;
    }
    return tcb_list_append(&segments->piece_counts, &pieces, NULL, 0, 1, error);
}

/* Pieces by their first byte. */
typedef struct piece_census {
    uint64_t uses[UINT8_MAX + 1];
    uint32_t distinct[UINT8_MAX + 1]; /* among the pool's first `counted` */
    uint32_t counted;
} piece_census;

static void count_piece_uses(piece_census *census, const tcb_pool *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        tcb_string entry = tcb_pool_entries(entries)[i];
        const uint8_t *bytes = (const uint8_t *)entry.data;
        if (entry.size)
            census->uses[bytes[0]]++;
        for (size_t at = 1; at < entry.size; at++)
            census->uses[bytes[at]] += is_segment_boundary(bytes[at - 1], bytes[at]);
    }
}

/* The bytes that `count` indexes take, if each of 0 to `distinct` - 1 is among them. */
static uint64_t least_index_bytes(uint64_t count, uint64_t distinct)
{
    for (uint64_t fitting = 64; fitting < distinct; fitting <<= 7)
        count += distinct - fitting;
    return count;
}

/* A piece's index is its place, so it is at least the number of pieces with a lower first byte. */
static uint64_t least_segments_size(piece_census *census, const tcb_pool *pieces)
{
    for (; census->counted < pieces->count; census->counted++)
        census->distinct[(uint8_t)tcb_pool_entries(pieces)[census->counted].data[0]]++;
    uint64_t uses = 0, index_bytes = 0;
    uint32_t lower = 0;
    for (size_t byte = 0; byte <= UINT8_MAX; lower += census->distinct[byte++]) {
        uses += census->uses[byte];
        index_bytes += census->uses[byte] * tcb_counter_size(lower);
    }
    return (uint64_t)pieces->count * SMALLEST_FRONT_ENTRY +
           TCB_MAX(index_bytes, least_index_bytes(uses, pieces->count));
}

static tcb_status add_counters_size(const tcb_list *ints, uint64_t *size, tcb_error *error)
{
    tcb_int_sizes sizes;
    TCB_TRY(tcb_measure_ints(ints, false, &sizes, error));
    *size += sizes.values.counter_bytes;
    return TCB_OK;
}

tcb_status tcb_segments_build(tcb_segments *segments, const tcb_pool *entries, uint64_t limit,
                              tcb_arena *arena, tcb_error *error)
{
    piece_batch batch;
    batch.count = 0;
    limit = TCB_MIN(limit, TCB_MAX_ROWS);
    /* Counting the pieces is much quicker than numbering them, and often rules them out. */
    piece_census census = {0};
    count_piece_uses(&census, entries);
    for (size_t i = 0; i < entries->count; i++) {
        if (i % ENTRIES_PER_BOUND == 0 &&
            entries->count + least_segments_size(&census, &segments->pool) > limit)
            return TCB_ABSENT;
        TCB_TRY(cut_entry(segments, tcb_pool_entries(entries)[i], &batch, error));
    }
    TCB_TRY(flush_pieces(segments, &batch, error));
    tcb_pool_freeze(&segments->pool);
    TCB_TRY(tcb_list_flush(&segments->piece_counts, error));
    TCB_TRY(tcb_list_flush(&segments->pieces, error));
    TCB_TRY(tcb_front_list_build(&segments->list, &segments->pool, arena, error));
    TCB_TRY(
        tcb_front_list_places(&segments->list, &segments->pieces, &segments->piece_places, error));
    tcb_list_release(&segments->pieces);
    segments->size = segments->list.size + tcb_counter_size(entries->count);
    TCB_TRY(add_counters_size(&segments->piece_counts, &segments->size, error));
    return add_counters_size(&segments->piece_places, &segments->size, error);
}

typedef struct segment_writer {
    tcb_spool *block;
    tcb_list_reader pieces;
} segment_writer;

static tcb_status write_segmented_entries(void *context, const tcb_frame *frame, tcb_error *error)
{
    segment_writer *writer = context;
    const int32_t *counts = frame->values;
    for (size_t i = 0; i < frame->count; i++) {
        TCB_TRY(tcb_write_counters(writer->block, &counts[i], 1, 0, error));
        for (size_t left = (size_t)counts[i], step; left; left -= step) {
            const void *pieces;
            TCB_TRY(tcb_list_take(&writer->pieces, left, &pieces, &step, error));
            TCB_TRY(tcb_write_counters(writer->block, pieces, step, 0, error));
        }
    }
    return TCB_OK;
}

tcb_status tcb_write_segments(tcb_block_output *out, const tcb_segments *segments, tcb_error *error)
{
    TCB_TRY(tcb_write_front_list(out, &segments->list, error));
    TCB_TRY(tcb_write_counter_field(out, (int64_t)segments->piece_counts.end.count, error));
    segment_writer writer = {out->block, tcb_list_read(&segments->piece_places)};
    tcb_status status =
        tcb_list_visit(&segments->piece_counts, write_segmented_entries, &writer, error);
    tcb_list_reader_release(&writer.pieces);
    return status;
}

void tcb_segments_release(tcb_segments *segments)
{
    tcb_pool_release(&segments->pool);
    tcb_list_release(&segments->piece_counts);
    tcb_list_release(&segments->pieces);
    tcb_list_release(&segments->piece_places);
}
