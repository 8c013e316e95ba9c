#include "encode/front.h"

#include "base/sort.h"

enum {
    /* Sorted order is random in memory, so strings are fetched this far ahead. */
    FRONT_LOOKAHEAD = 16,
    /* Two counters, and a byte that the string before it lacks. */
    SMALLEST_FRONT_ENTRY = 3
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

/* What the entry of this rank adds to the one before it, and how much of that one it keeps. */
static tcb_string front_coded_rest(const tcb_front_list *list, size_t rank, size_t *shared)
{
    if (rank + (size_t)2 * FRONT_LOOKAHEAD < list->count) {
        TCB_PREFETCH(&list->strings[list->order[rank + (size_t)2 * FRONT_LOOKAHEAD]]);
        TCB_PREFETCH(list->strings[list->order[rank + FRONT_LOOKAHEAD]].data);
    }
    tcb_string string = list->strings[list->order[rank]];
    *shared = rank ? shared_prefix_size(list->strings[list->order[rank - 1]], string) : 0;
    return (tcb_string){string.data + *shared, string.size - *shared};
}

tcb_status tcb_front_list_build(tcb_front_list *list, const tcb_pool *pool, tcb_arena *arena,
                                tcb_error *error)
{
    *list = (tcb_front_list){.strings = tcb_pool_entries(pool), .count = pool->count};
    uint64_t array_size = (uint64_t)list->count * sizeof(uint32_t);
    TCB_TRY(tcb_arena_allocate(arena, array_size, &list->ranks, error));
    TCB_TRY(tcb_rank_strings(list->strings, list->count, list->ranks, arena->heap, error));
    TCB_TRY(tcb_arena_allocate(arena, array_size, &list->order, error));
    for (uint32_t i = 0; i < list->count; i++)
        list->order[list->ranks[i]] = i;

    list->size = tcb_counter_size(list->count);
    for (size_t rank = 0, shared; rank < list->count; rank++) {
        size_t rest = front_coded_rest(list, rank, &shared).size;
        list->size += tcb_counter_size((int64_t)shared) + tcb_counter_size((int64_t)rest) + rest;
    }
    return TCB_OK;
}

uint8_t *tcb_put_front_list(uint8_t *out, const tcb_front_list *list)
{
    out += tcb_counter_put(out, list->count);
    for (size_t rank = 0, shared; rank < list->count; rank++) {
        tcb_string rest = front_coded_rest(list, rank, &shared);
        out += tcb_counter_put(out, (int64_t)shared);
        out = tcb_put_string(out, rest);
    }
    return out;
}

tcb_segments tcb_segments_start(tcb_heap *heap)
{
    return (tcb_segments){.pool = tcb_pool_start(heap),
                          .piece_counts = tcb_items_start(sizeof(int32_t), heap),
                          .pieces = tcb_items_start(sizeof(int32_t), heap)};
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
    tcb_string pieces[TCB_ENCODE_BATCH];
    size_t count;
} piece_batch;

static tcb_status flush_pieces(tcb_segments *segments, piece_batch *batch, tcb_error *error)
{
    int32_t numbers[TCB_ENCODE_BATCH];
    TCB_TRY(tcb_pool_add(&segments->pool, batch->pieces, batch->count, numbers, error));
    TCB_TRY(tcb_items_append(&segments->pieces, numbers, batch->count, error));
    tcb_items_settle(&segments->pieces);
    tcb_items_settle(&segments->piece_counts);
    batch->count = 0;
    return TCB_OK;
}

/* A piece is noted at every byte and kept only at a boundary, which spares a branch that random
 * text would mispredict. */
static tcb_status cut_entry(tcb_segments *segments, tcb_string entry, piece_batch *batch,
                            tcb_error *error)
{
    const uint8_t *bytes = (const uint8_t *)entry.data;
    size_t earlier = segments->pieces.count + batch->count;
    size_t count = batch->count;
    for (size_t start = 0, end = 1; end <= entry.size; end++) {
        size_t cut = end == entry.size || is_segment_boundary(bytes[end - 1], bytes[end]);
        batch->pieces[count] = (tcb_string){entry.data + start, end - start};
        start += (end - start) & (0 - cut);
        count += cut;
        if (count == TCB_ENCODE_BATCH) {
            batch->count = count;
            TCB_TRY(flush_pieces(segments, batch, error));
            count = 0;
        }
    }
    batch->count = count;
    int32_t pieces = (int32_t)(segments->pieces.count + count - earlier);
    return tcb_items_append(&segments->piece_counts, &pieces, 1, error);
}

static uint64_t count_pieces(const tcb_pool *entries)
{
    uint64_t pieces = 0;
    for (size_t i = 0; i < entries->count; i++) {
        tcb_string entry = tcb_pool_entries(entries)[i];
        const uint8_t *bytes = (const uint8_t *)entry.data;
        pieces += entry.size != 0;
        for (size_t at = 1; at < entry.size; at++)
            pieces += is_segment_boundary(bytes[at - 1], bytes[at]);
    }
    return pieces;
}

static uint64_t least_segments_size(uint64_t entries, uint64_t pieces, uint64_t distinct)
{
    return distinct * SMALLEST_FRONT_ENTRY + entries + tcb_least_index_bytes(pieces, distinct);
}

static uint64_t counters_size(const tcb_items *items, const uint32_t *map)
{
    tcb_ints ints = tcb_ints_of(items, map);
    return tcb_measure_ints(&ints, false).values.counter_bytes;
}

tcb_status tcb_segments_build(tcb_segments *segments, const tcb_pool *entries, uint64_t limit,
                              tcb_arena *arena, tcb_error *error)
{
    piece_batch batch;
    batch.count = 0;
    limit = TCB_MIN(limit, TCB_MAX_ROWS);
    /* Counting the pieces is much quicker than numbering them, and often settles the matter. */
    uint64_t pieces = count_pieces(entries);
    for (size_t i = 0; i < entries->count; i++) {
        if (least_segments_size(entries->count, pieces, segments->pool.count) > limit)
            return TCB_ABSENT;
        TCB_TRY(cut_entry(segments, tcb_pool_entries(entries)[i], &batch, error));
    }
    TCB_TRY(flush_pieces(segments, &batch, error));
    tcb_pool_freeze(&segments->pool);
    TCB_TRY(tcb_front_list_build(&segments->list, &segments->pool, arena, error));
    segments->size = segments->list.size + tcb_counter_size(entries->count) +
                     counters_size(&segments->piece_counts, NULL) +
                     counters_size(&segments->pieces, segments->list.ranks);
    return TCB_OK;
}

uint8_t *tcb_put_segments(uint8_t *out, const tcb_segments *segments)
{
    tcb_ints pieces = tcb_ints_of(&segments->pieces, segments->list.ranks);
    out = tcb_put_front_list(out, &segments->list);
    out += tcb_counter_put(out, (int64_t)segments->piece_counts.count);
    uint64_t first = 0;
    for (size_t i = 0; i < segments->piece_counts.count; i++) {
        uint32_t count;
        tcb_items_read(&segments->piece_counts, i, 1, &count);
        out += tcb_counter_put(out, count);
        out = tcb_put_counters(out, &pieces, first, count, 0);
        first += count;
    }
    return out;
}

void tcb_segments_release(tcb_segments *segments)
{
    tcb_pool_release(&segments->pool);
    tcb_items_release(&segments->piece_counts);
    tcb_items_release(&segments->pieces);
}
