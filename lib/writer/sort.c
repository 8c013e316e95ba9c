#include "writer/sort.h"

#include "base/order.h"
#include "base/sort.h"
#include "writer/row_buffer.h"

static const tcb_type sort_key_type = {.element = TCB_STRING, .logical = TCB_BYTES};

/* A permutation of the rows, in a form that can be applied in bounded memory. */
typedef struct row_order {
    tcb_spill *spill;
    uint64_t rows;
    size_t run_rows;
    size_t runs;
    tcb_list places;  /* for each row of each run, where it was in the run's stretch */
    tcb_list sources; /* for each row of the result, its run; empty if there is only one */
} row_order;

/* The runs of one column. */
typedef struct run_set {
    tcb_arena arena;
    size_t count;
    tcb_column_rows *runs;
    tcb_rows_reader *readers;
    tcb_row_buffer buffer;
} run_set;

static tcb_status start_runs(run_set *set, const row_order *order, tcb_type type, tcb_error *error)
{
    *set = (run_set){.arena.heap = &order->spill->scratch,
                     .buffer = tcb_row_buffer_start(type, order->spill)};
    TCB_TRY(tcb_arena_allocate(&set->arena, order->runs * sizeof *set->runs, &set->runs, error));
    TCB_TRY(
        tcb_arena_allocate(&set->arena, order->runs * sizeof *set->readers, &set->readers, error));
    for (; set->count < order->runs; set->count++) {
        tcb_column_rows *run = &set->runs[set->count];
        *run = tcb_column_rows_start(type, order->spill);
        run->values.is_text = false; /* it has been checked */
        run->values.is_brief = true;
        set->readers[set->count] = tcb_rows_read(run);
    }
    return TCB_OK;
}

static void release_runs(run_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        tcb_rows_reader_release(&set->readers[i]);
        tcb_column_rows_release(&set->runs[i]);
    }
    tcb_row_buffer_release(&set->buffer);
    tcb_arena_release(&set->arena);
}

static size_t rows_of_run(const row_order *order, size_t run)
{
    return (size_t)TCB_MIN(order->rows - (uint64_t)run * order->run_rows, order->run_rows);
}

/* Sorts the keys in the buffer, and records their order. `entries` has room for twice as many. */
static tcb_status sort_stretch(row_order *order, const tcb_row_buffer *keys,
                               tcb_sort_entry *entries, tcb_column_rows *run, tcb_error *error)
{
    for (uint32_t i = 0; i < keys->count; i++)
        entries[i] = (tcb_sort_entry){.row = i, .leads = !i};
    tcb_sort_strings((const void *)keys->values.data, entries, entries + keys->count, keys->count);
    for (size_t first = 0; first < keys->count; first += TCB_FRAME_VALUES) {
        int32_t places[TCB_FRAME_VALUES];
        size_t count = TCB_MIN(keys->count - first, TCB_FRAME_VALUES);
        for (size_t i = 0; i < count; i++)
            places[i] = (int32_t)entries[first + i].row;
        TCB_TRY(tcb_list_append(&order->places, places, NULL, 0, count, error));
        TCB_TRY(tcb_row_buffer_gather(keys, places, count, run, error));
    }
    return tcb_column_rows_flush(run, error);
}

static tcb_status sort_into_runs(row_order *order, tcb_rows_reader *keys, run_set *set,
                                 tcb_buffer *entries, tcb_error *error)
{
    TCB_TRY(tcb_buffer_reserve(entries, 2 * sizeof(tcb_sort_entry) * rows_of_run(order, 0), error));
    for (size_t run = 0; run < order->runs; run++) {
        tcb_row_buffer_clear(&set->buffer);
        TCB_TRY(tcb_row_buffer_load(&set->buffer, keys, rows_of_run(order, run), error));
        TCB_TRY(sort_stretch(order, &set->buffer, (void *)entries->data, &set->runs[run], error));
    }
    tcb_row_buffer_release(&set->buffer);
    return tcb_list_flush(&order->places, error);
}

/* Where the merge stands in one run. */
typedef struct run_head {
    uint64_t prefix; /* of the next key, which decides most comparisons */
    const tcb_string *keys;
    uint32_t held; /* in `keys` */
    uint32_t left; /* after those */
    int32_t run;
} run_head;

static bool head_precedes(const run_head *a, const run_head *b)
{
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix;
    int order = tcb_compare_strings(*a->keys, *b->keys);
    return order ? order < 0 : a->run < b->run;
}

static void sift_down(run_head *heap, size_t count, size_t at)
{
    run_head moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && head_precedes(&heap[child + 1], &heap[child]);
        if (!head_precedes(&heap[child], &moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static tcb_status load_head(run_head *head, const run_set *set, tcb_error *error)
{
    if (!head->held) {
        const void *keys;
        size_t count;
        TCB_TRY(tcb_list_take(&set->readers[head->run].values, head->left, &keys, &count, error));
        head->keys = keys;
        head->held = (uint32_t)count;
        head->left -= head->held;
    }
    head->prefix = tcb_bytes_ordinal(head->keys->data, head->keys->size);
    return TCB_OK;
}

/* Records the merged order, or with `merged` appends the keys to that. */
static tcb_status merge_key_runs(row_order *order, run_set *set, tcb_list *merged, tcb_error *error)
{
    run_head *heap;
    size_t count = order->runs;
    TCB_TRY(tcb_arena_allocate(&set->arena, count * sizeof *heap, &heap, error));
    for (size_t run = count; run--;) {
        heap[run] = (run_head){.left = (uint32_t)rows_of_run(order, run), .run = (int32_t)run};
        TCB_TRY(load_head(&heap[run], set, error));
        sift_down(heap, count, run);
    }
    while (count) {
        TCB_TRY(merged ? tcb_list_append(merged, heap->keys, NULL, 0, 1, error)
                       : tcb_list_append(&order->sources, &heap->run, NULL, 0, 1, error));
        heap->keys++;
        if (--heap->held || heap->left)
            TCB_TRY(load_head(heap, set, error));
        else
            *heap = heap[--count];
        sift_down(heap, count, 0);
    }
    return tcb_list_flush(merged ? merged : &order->sources, error);
}

/* `column_row_size` is the memory that applying the order will need for each row of a run. */
static row_order start_order(tcb_spill *spill, const tcb_column_rows *keys,
                             uint64_t column_row_size)
{
    enum { SMALLEST_RUN = 16 << 10, FEWEST_RUN_ROWS = 16, MOST_RUN_ROWS = 1 << 24 };
    uint64_t key_row_size = tcb_row_buffer_row_size(keys) + 2 * sizeof(tcb_sort_entry);
    uint64_t row_size = TCB_MAX(key_row_size, column_row_size);
    uint64_t fitting = TCB_MAX(spill->limit / 4, SMALLEST_RUN) / TCB_MAX(row_size, 1);
    size_t run_rows = (size_t)TCB_MIN(TCB_MAX(fitting, FEWEST_RUN_ROWS), MOST_RUN_ROWS);
    return (row_order){spill,
                       keys->count,
                       run_rows,
                       (size_t)tcb_divide_up(keys->count, run_rows),
                       tcb_list_start(TCB_AS_I32, spill),
                       tcb_list_start(TCB_AS_I32, spill)};
}

static void release_order(row_order *order)
{
    tcb_list_release(&order->places);
    tcb_list_release(&order->sources);
}

/* Uses up `keys`. With `keep_keys`, they come back sorted. */
static tcb_status find_order(row_order *order, tcb_column_rows *keys, bool keep_keys,
                             tcb_error *error)
{
    run_set set;
    tcb_rows_reader reader = tcb_rows_read(keys);
    tcb_buffer entries = {.heap = &order->spill->scratch};
    tcb_status status = start_runs(&set, order, sort_key_type, error);
    if (status == TCB_OK)
        status = sort_into_runs(order, &reader, &set, &entries, error);
    tcb_buffer_release(&entries);
    tcb_rows_reader_release(&reader);
    tcb_column_rows_release(keys);
    if (status == TCB_OK && (keep_keys || order->runs > 1))
        status = merge_key_runs(order, &set, keep_keys ? &keys->values : NULL, error);
    release_runs(&set);
    return status;
}

tcb_status tcb_visit_sorted_keys(tcb_writer *writer, const tcb_rowset *rows,
                                 const tcb_key_columns *key, tcb_key_visitor *visitor,
                                 void *context, tcb_error *error)
{
    tcb_key_type type = tcb_key_type_of(rows, key);
    tcb_column_rows keys = tcb_column_rows_start(sort_key_type, &writer->spill);
    tcb_status status = tcb_make_sort_keys(rows, key, true, &keys, error);
    row_order order = start_order(&writer->spill, &keys, 0);
    if (status == TCB_OK)
        status = find_order(&order, &keys, true, error);
    release_order(&order);
    if (status == TCB_OK)
        status = tcb_read_sort_keys(&keys.values, &type, visitor, context, error);
    tcb_column_rows_release(&keys);
    return status;
}

/* Applying an order to one column. */
typedef struct column_sort {
    const row_order *order;
    run_set set;
    tcb_rows_reader rows;
    tcb_list_reader places;
    tcb_list_reader sources;
    tcb_list_reader sources_ahead;
} column_sort;

static tcb_status permute_stretch(column_sort *sort, size_t count, tcb_column_rows *out,
                                  tcb_error *error)
{
    tcb_row_buffer *buffer = &sort->set.buffer;
    tcb_row_buffer_clear(buffer);
    TCB_TRY(tcb_row_buffer_load(buffer, &sort->rows, count, error));
    for (size_t step; count; count -= step) {
        const void *places;
        TCB_TRY(tcb_list_take(&sort->places, count, &places, &step, error));
        TCB_TRY(tcb_row_buffer_gather(buffer, places, step, out, error));
    }
    return tcb_column_rows_flush(out, error);
}

/* Loads what each run gives to the next `count` rows, and sets where in the buffer that starts. */
static tcb_status load_run_shares(column_sort *sort, size_t count, int32_t *starts,
                                  tcb_error *error)
{
    run_set *set = &sort->set;
    memset(starts, 0, set->count * sizeof *starts);
    for (size_t step; count; count -= step) {
        const void *sources;
        TCB_TRY(tcb_list_take(&sort->sources_ahead, count, &sources, &step, error));
        for (size_t i = 0; i < step; i++)
            starts[((const int32_t *)sources)[i]]++;
    }
    tcb_row_buffer_clear(&set->buffer);
    for (size_t run = 0; run < set->count; run++) {
        size_t share = (size_t)starts[run];
        starts[run] = (int32_t)set->buffer.count;
        TCB_TRY(tcb_row_buffer_load(&set->buffer, &set->readers[run], share, error));
    }
    return TCB_OK;
}

static tcb_status merge_stretch(column_sort *sort, size_t count, int32_t *starts,
                                tcb_column_rows *out, tcb_error *error)
{
    TCB_TRY(load_run_shares(sort, count, starts, error));
    for (size_t step; count; count -= step) {
        const void *sources;
        int32_t places[TCB_FRAME_VALUES];
        TCB_TRY(tcb_list_take(&sort->sources, count, &sources, &step, error));
        for (size_t i = 0; i < step; i++)
            places[i] = starts[((const int32_t *)sources)[i]]++;
        TCB_TRY(tcb_row_buffer_gather(&sort->set.buffer, places, step, out, error));
    }
    return TCB_OK;
}

static tcb_status permute_column(column_sort *sort, tcb_column_rows *out, tcb_error *error)
{
    const row_order *order = sort->order;
    TCB_TRY(start_runs(&sort->set, order, out->type, error));
    if (order->runs <= 1)
        return permute_stretch(sort, (size_t)order->rows, out, error);
    int32_t *starts;
    TCB_TRY(tcb_arena_allocate(&sort->set.arena, order->runs * sizeof *starts, &starts, error));
    for (size_t run = 0; run < order->runs; run++)
        TCB_TRY(permute_stretch(sort, rows_of_run(order, run), &sort->set.runs[run], error));
    for (size_t stretch = 0; stretch < order->runs; stretch++)
        TCB_TRY(merge_stretch(sort, rows_of_run(order, stretch), starts, out, error));
    return tcb_column_rows_flush(out, error);
}

typedef struct rowset_sort {
    const row_order *order;
    const tcb_rowset *from;
    const tcb_rowset *to;
} rowset_sort;

static tcb_status sort_column(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    (void)worker;
    const rowset_sort *job = context;
    column_sort sort = {.order = job->order,
                        .rows = tcb_rows_read(&job->from->columns[index].rows),
                        .places = tcb_list_read(&job->order->places),
                        .sources = tcb_list_read(&job->order->sources),
                        .sources_ahead = tcb_list_read(&job->order->sources)};
    tcb_status status = permute_column(&sort, &job->to->columns[index].rows, error);
    release_runs(&sort.set);
    tcb_rows_reader_release(&sort.rows);
    tcb_list_reader_release(&sort.places);
    tcb_list_reader_release(&sort.sources);
    tcb_list_reader_release(&sort.sources_ahead);
    return status;
}

tcb_status tcb_sort_rows(tcb_writer *writer, const tcb_rowset *rows, const tcb_key_columns *key,
                         tcb_rowset *sorted, tcb_error *error)
{
    tcb_spill *spill = &writer->spill;
    TCB_TRY(tcb_rowset_start(sorted, rows->columns, rows->count, spill, error));
    sorted->rows = rows->rows;
    uint32_t threads = tcb_writer_threads(writer);
    uint64_t widest = 0;
    for (size_t i = 0; i < rows->count; i++)
        widest = TCB_MAX(widest, tcb_row_buffer_row_size(&rows->columns[i].rows));

    tcb_column_rows keys = tcb_column_rows_start(sort_key_type, spill);
    tcb_status status = tcb_make_sort_keys(rows, key, false, &keys, error);
    row_order order = start_order(spill, &keys, widest * threads);
    /* A merge holds a chunk of each run. */
    tcb_spill_expect_columns(spill, TCB_MAX(rows->count, order.runs * threads / 2));
    if (status == TCB_OK)
        status = find_order(&order, &keys, false, error);
    if (status == TCB_OK)
        status = tcb_parallel_for(rows->count, threads, sort_column,
                                  &(rowset_sort){&order, rows, sorted}, error);
    tcb_spill_expect_columns(spill, rows->count);
    release_order(&order);
    tcb_column_rows_release(&keys);
    return status;
}
