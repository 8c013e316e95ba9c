#include "keys/merge.h"

#include "keys/match.h"

/* Enough for a gather to overlap its cache misses, and little for each of many indexes to hold. */
enum { MERGE_BATCH = 128 };

/* Where the merge stands in one index. */
typedef struct merge_source {
    const tcb_index *index;
    size_t number;
    size_t position;
    uint32_t rows[MERGE_BATCH];      /* of the batch that holds `position` */
    uint64_t ordinals[MERGE_BATCH];  /* of its first part */
    tcb_value values[][MERGE_BATCH]; /* for each part, an array of its C type */
} merge_source;

/* An entry of the heap. The ordinal decides most comparisons. */
typedef struct merge_head {
    uint64_t ordinal;
    merge_source *source;
} merge_head;

static const void *merged_value(const merge_source *source, size_t part)
{
    size_t size = tcb_ctype_size(source->index->type.parts[part].ctype);
    return (const uint8_t *)source->values[part] + source->position % MERGE_BATCH * size;
}

static tcb_status load_merge_head(merge_head *head, tcb_error *error)
{
    merge_source *source = head->source;
    const tcb_index *index = source->index;
    if (source->position % MERGE_BATCH == 0) {
        size_t count = TCB_MIN(index->head.count - source->position, MERGE_BATCH);
        TCB_TRY(tcb_rows_at_positions(index, source->position, count, source->rows, error));
        for (size_t part = 0; part < index->type.count; part++)
            TCB_TRY(tcb_gather(index->columns[part], index->type.parts[part].ctype, source->rows,
                               count, source->values[part], NULL, error));
        tcb_key_part_ordinals(index->type.parts, source->values[0], count, source->ordinals);
    }
    head->ordinal = source->ordinals[source->position % MERGE_BATCH];
    return TCB_OK;
}

static bool merge_head_precedes(merge_head a, merge_head b)
{
    if (a.ordinal != b.ordinal)
        return a.ordinal < b.ordinal;
    const tcb_key_type *type = &a.source->index->type;
    int order = 0;
    for (size_t part = 0; part < type->count && !order; part++)
        order = tcb_key_part_compare(&type->parts[part], merged_value(a.source, part),
                                     &type->parts[part], merged_value(b.source, part));
    return order ? order < 0 : a.source->number < b.source->number;
}

static void sift_merge_head(merge_head *heap, size_t count, size_t at)
{
    merge_head moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && merge_head_precedes(heap[child + 1], heap[child]);
        if (!merge_head_precedes(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

/* Whether the source's key differs from `key`, which then becomes that key. */
static bool starts_new_key(const merge_source *source, tcb_value *key, bool has_key)
{
    const tcb_key_type *type = &source->index->type;
    bool differs = !has_key;
    for (size_t part = 0; part < type->count; part++) {
        const tcb_key_part_type *part_type = &type->parts[part];
        const void *value = merged_value(source, part);
        differs = differs || tcb_key_part_compare(part_type, value, part_type, &key[part]) != 0;
        memcpy(&key[part], value, tcb_ctype_size(part_type->ctype));
    }
    return differs;
}

static tcb_status drain_merge_heap(merge_head *heap, size_t count, tcb_shared_key_visitor *visitor,
                                   void *context, tcb_error *error)
{
    tcb_value key[TCB_MAX_KEY_COLUMNS];
    tcb_indexed_row first = {0, TCB_NO_ROW};
    for (size_t at = count / 2; at--;)
        sift_merge_head(heap, count, at);
    while (count) {
        merge_source *least = heap->source;
        tcb_indexed_row next = {least->number, least->rows[least->position % MERGE_BATCH]};
        if (starts_new_key(least, key, first.row != TCB_NO_ROW))
            first = next;
        else if (next.index != first.index)
            TCB_TRY(visitor(context, first, next, error));
        if (++least->position < least->index->head.count)
            TCB_TRY(load_merge_head(heap, error));
        else
            *heap = heap[--count];
        sift_merge_head(heap, count, 0);
    }
    return TCB_OK;
}

static tcb_status merge_indexes(const tcb_index *const *indexes, size_t count, tcb_arena *arena,
                                tcb_shared_key_visitor *visitor, void *context, tcb_error *error)
{
    merge_head *heap;
    size_t filled = 0;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(count, sizeof *heap), &heap, error));
    for (size_t i = 0; i < count; i++) {
        if (!indexes[i]->head.count)
            continue;
        merge_source *source;
        size_t size = sizeof *source + indexes[i]->type.count * sizeof *source->values;
        TCB_TRY(tcb_arena_allocate_zeroed(arena, size, &source, error));
        source->index = indexes[i];
        source->number = i;
        heap[filled].source = source;
        TCB_TRY(load_merge_head(&heap[filled++], error));
    }
    return drain_merge_heap(heap, filled, visitor, context, error);
}

tcb_status tcb_visit_shared_keys(const tcb_index *const *indexes, size_t count, tcb_heap *heap,
                                 tcb_shared_key_visitor *visitor, void *context, tcb_error *error)
{
    tcb_arena arena = {.heap = heap};
    tcb_status status = merge_indexes(indexes, count, &arena, visitor, context, error);
    tcb_arena_release(&arena);
    return status;
}
