/* Opening, building and keeping a table's key indexes. */
#include "reader/key_index.h"

#include "index/key_build.h"
#include "reader/load.h"
#include "tcbmap.h"

/* A sequence in more runs than this is found faster by the builder, which reads in bulk. */
enum { SEQUENCE_MOST_RUNS = 64 };

/* Fills in what follows from the columns alone. */
static tcb_status describe_key_columns(const tcb_column *const *columns, size_t count,
                                       tcb_index *index, tcb_error *error)
{
    *index = (tcb_index){.head.parts = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        tcb_type type = tcb_column_type(columns[i]);
        size_t rows;
        if (type.array || type.element == TCB_UNKNOWN) {
            return tcb_blame(columns[i],
                             TCB_FAIL(error, type.array ? TCB_ERR_TYPE : TCB_ERR_UNSUPPORTED,
                                      "%s cannot be a key", tcb_type_name(type).text),
                             error);
        }
        TCB_TRY(tcb_column_length(columns[i], &rows, error));
        if (i &&
            (rows != index->rows || tcb_column_table(columns[i]) != tcb_column_table(columns[0])))
            return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                            "the columns of a key must be of one table and equally long");
        index->rows = (uint32_t)rows;
        index->columns[i] = columns[i];
        index->ctypes[i] = tcb_element_ctype(type.element);
        index->head.tags[i] = tcb_column_tag(columns[i]);
    }
    index->integer = count == 1 && (*index->ctypes == TCB_AS_I32 || *index->ctypes == TCB_AS_I64);
    return TCB_OK;
}

/* A walk over the heads in ROOT. Their blocks are elsewhere in the file, and are left alone so that
 * a lookup pays no page fault for them. */
typedef struct stored_index {
    tcb_input rest;
    int32_t tag;
    tcb_input head_bytes;
    tcb_key_head head;
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
} stored_index;

static stored_index before_stored_indexes(const tcb_table *table)
{
    return (stored_index){.rest = table->key_heads, .tag = TCB_TAG_FIRST_KEY_INDEX - 1};
}

static tcb_status read_stored_index(const tcb_table *table, stored_index *stored, tcb_error *error)
{
    tcb_input *in = &stored->head_bytes;
    uint32_t size;
    TCB_TRY(tcb_input_count(&stored->rest, &size, error));
    *in = stored->rest;
    TCB_TRY(tcb_input_skip(&stored->rest, size, error));
    in->size = stored->rest.at;

    const tcb_slot *slot = tcb_slot_by_tag(table, ++stored->tag);
    if (stored->tag > TCB_TAG_LAST_KEY_INDEX || !slot || !tcb_is_extension(&slot->descriptor))
        return TCB_MALFORMED(in, error, "a key index has a head but no block");
    tcb_status status = tcb_key_head_read(in, slot->descriptor.size, &stored->head, error);
    if (status != TCB_OK)
        return status;
    if (stored->head.count > tcb_row_count(table))
        return TCB_MALFORMED(in, error, "a key index has more rows than its table");
    for (size_t i = 0; i < stored->head.parts; i++) {
        stored->columns[i] = tcb_column_by_tag(table, stored->head.tags[i]);
        if (!stored->columns[i] || tcb_column_type(stored->columns[i]).array)
            return TCB_MALFORMED(in, error, "a key index names a column that cannot be a key");
        if (tcb_column_type(stored->columns[i]).element == TCB_UNKNOWN)
            return TCB_ABSENT;
    }
    return TCB_OK;
}

/* The next index whose version and types are known, or TCB_END. */
static tcb_status next_stored_index(const tcb_table *table, stored_index *stored, tcb_error *error)
{
    while (tcb_input_left(&stored->rest)) {
        tcb_status status = read_stored_index(table, stored, error);
        if (status != TCB_ABSENT)
            return status;
    }
    return TCB_END;
}

static bool same_key_columns(const tcb_column *const *a, size_t a_count, const tcb_column *const *b,
                             size_t b_count)
{
    size_t same = 0;
    while (same < a_count && same < b_count && a[same] == b[same])
        same++;
    return same == a_count && same == b_count;
}

/* TCB_END if the file has no index on these columns. */
static tcb_status open_stored_index(const tcb_table *table, tcb_index *index, tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    tcb_status status;
    while ((status = next_stored_index(table, &stored, error)) == TCB_OK) {
        if (same_key_columns(stored.columns, stored.head.parts, index->columns,
                             index->head.parts)) {
            TCB_TRY(tcb_table_extension(table, stored.tag, &index->block, error));
            index->head = stored.head;
            index->data = index->block->data;
            break;
        }
    }
    return status;
}

/* Rows of one stretch whose ordinals are first, first + step, first + 2 * step... */
typedef struct key_sequence {
    tcb_range rows;
    uint64_t first;
    int64_t step;
} key_sequence;

static bool extend_key_sequence(key_sequence *sequence, const tcb_run *run, tcb_ctype ctype)
{
    uint64_t first = tcb_key_ordinal(ctype, &run->value);
    size_t count = sequence->rows.count;
    if (!count) {
        *sequence = (key_sequence){run->rows, first, run->step};
        return true;
    }
    /* Only an int column has steps, which keeps all of this far from overflowing. */
    if (count == 1)
        sequence->step = ctype == TCB_AS_I32 ? (int64_t)(first - sequence->first) : 0;
    sequence->rows.count += run->rows.count;
    return run->rows.first == sequence->rows.first + count &&
           first == sequence->first + (uint64_t)sequence->step * count &&
           (run->rows.count == 1 || run->step == sequence->step);
}

/* TCB_END if the runs end without a break in the sequence. */
static tcb_status follow_key_sequence(tcb_cursor *cursor, tcb_ctype ctype, key_sequence *sequence,
                                      tcb_error *error)
{
    for (int runs = 0; runs < SEQUENCE_MOST_RUNS; runs++) {
        tcb_run run;
        tcb_status status = tcb_cursor_next_run(cursor, &run, error);
        if (status != TCB_OK)
            return status;
        if (run.present &&
            !(tcb_ordinal_is_exact(ctype) && extend_key_sequence(sequence, &run, ctype)))
            break;
    }
    return TCB_OK;
}

/* TCB_END unless the column's runs show a sequence, which needs nothing but a head. */
static tcb_status open_sequence_index(tcb_index *index, tcb_error *error)
{
    if (index->head.parts > 1)
        return TCB_END;
    tcb_cursor *cursor;
    key_sequence sequence = {0};
    TCB_TRY(tcb_cursor_open(index->columns[0], index->ctypes[0], &cursor, error));
    tcb_status status = follow_key_sequence(cursor, index->ctypes[0], &sequence, error);
    tcb_cursor_close(cursor);
    if (status != TCB_END)
        return status == TCB_OK ? TCB_END : status;

    tcb_key_head *head = &index->head;
    head->map = TCB_MAP_ARITHMETIC;
    head->count = (uint32_t)sequence.rows.count;
    head->stride = (uint64_t)(sequence.step < 0 ? -sequence.step : sequence.step);
    head->distinct = head->stride ? head->count : head->count != 0;
    uint32_t least = sequence.step < 0 ? head->count - 1 : 0;
    head->order = least ? TCB_ORDER_DESCENDING : TCB_ORDER_ASCENDING;
    head->first_row = (uint32_t)sequence.rows.first + least;
    head->base = sequence.first - head->stride * least;
    return TCB_OK;
}

static tcb_status read_key_part(const void *context, size_t part, void *values, uint8_t *presence,
                                tcb_error *error)
{
    const tcb_index *index = context;
    return tcb_read(index->columns[part], index->ctypes[part], 0, index->rows, values, presence,
                    error);
}

static tcb_status build_lazy_index(tcb_table *table, tcb_index *index, tcb_error *error)
{
    tcb_key_source source = {
        .rows = index->rows, .parts = index->head.parts, .read = read_key_part, .context = index};
    for (size_t i = 0; i < source.parts; i++) {
        source.tags[i] = index->head.tags[i];
        source.elements[i] = tcb_column_type(index->columns[i]).element;
    }
    size_t start;
    index->built.heap = &table->heap;
    tcb_status status = tcb_key_index_build_aligned(&source, &index->built, &start, error);
    if (status < 0) {
        tcb_error_prefix(error, "building a key index");
        return tcb_blame(index->columns[0], status, error);
    }
    index->data = index->built.data + start;
    tcb_input in = {.data = index->data, .size = tcb_key_head_size(source.parts)};
    return tcb_key_head_read(&in, index->built.size - start, &index->head, error);
}

static tcb_status load_key_index(tcb_table *table, const tcb_column *const *columns, size_t count,
                                 tcb_index *index, tcb_error *error)
{
    TCB_TRY(describe_key_columns(columns, count, index, error));
    tcb_status status = open_stored_index(table, index, error);
    if (status == TCB_END)
        status = open_sequence_index(index, error);
    if (status == TCB_END)
        status = build_lazy_index(table, index, error);
    index->at = tcb_key_sections_of(&index->head);
    return status;
}

static void release_key_index(tcb_table *table, tcb_index *index)
{
    tcb_buffer_release(&index->built);
    tcb_release(&table->heap, index, sizeof *index);
}

static const tcb_index *kept_key_index(const tcb_table *table, const tcb_column *const *columns,
                                       size_t count)
{
    if (count == 1)
        return tcb_column_key_index(columns[0]);
    const tcb_index *index = atomic_load_explicit(&table->key_indexes, memory_order_acquire);
    while (index && !same_key_columns(index->columns, index->head.parts, columns, count))
        index = index->older;
    return index;
}

static tcb_status add_key_index(tcb_table *table, const tcb_column *const *columns, size_t count,
                                const tcb_index **added, tcb_error *error)
{
    tcb_index *index;
    TCB_TRY(tcb_allocate(&table->heap, sizeof *index, &index, error));
    tcb_status status = load_key_index(table, columns, count, index, error);
    if (status < 0) {
        release_key_index(table, index);
        return status;
    }
    index->older = atomic_load(&table->key_indexes);
    atomic_store(&table->key_indexes, index);
    if (count == 1)
        atomic_store(&tcb_column_mutable(columns[0])->key_index, index);
    *added = index;
    return TCB_OK;
}

tcb_status tcb_index_on(const tcb_column *const *columns, size_t count, const tcb_index **index,
                        tcb_error *error)
{
    *index = NULL;
    if (!count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key needs at least one column");
    if (count > TCB_MAX_KEY_COLUMNS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a key of %zu columns is over the limit of %d", count,
                        TCB_MAX_KEY_COLUMNS);
    for (size_t i = 0; i < count; i++)
        if (!columns[i])
            return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "the table has no such key column");
    tcb_table *table = tcb_table_mutable(tcb_column_table(columns[0]));
    *index = kept_key_index(table, columns, count);
    if (*index)
        return TCB_OK;
    /* One build at a time, or threads that race would each need the working memory. */
    tcb_lock_acquire(&table->key_lock);
    *index = kept_key_index(table, columns, count);
    tcb_status status = *index ? TCB_OK : add_key_index(table, columns, count, index, error);
    tcb_lock_release(&table->key_lock);
    return status;
}

tcb_status tcb_stored_index(const tcb_table *table, size_t number, const tcb_index **index,
                            tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    *index = NULL;
    do {
        tcb_status status = next_stored_index(table, &stored, error);
        if (status != TCB_OK)
            return status;
    } while (number--);
    return tcb_index_on(stored.columns, stored.head.parts, index, error);
}

tcb_status tcb_index_warm(const tcb_index *index, tcb_error *error)
{
    if (index->block)
        TCB_TRY(tcb_block_check(index->block, 0, index->block->size, error));
    for (size_t i = 0; i < index->head.parts; i++)
        TCB_TRY(tcb_column_warm(index->columns[i], error));
    return TCB_OK;
}

tcb_index_info tcb_index_describe(const tcb_index *index)
{
    return (tcb_index_info){.columns = index->columns,
                            .column_count = index->head.parts,
                            .rows = index->head.count,
                            .distinct = index->head.distinct,
                            .stored = index->block != NULL,
                            .bytes = index->data ? index->at.end : 0};
}

/* The columns decide every byte of an index, so building it again checks all of it. */
static tcb_status verify_stored_index(tcb_table *table, const stored_index *stored,
                                      tcb_index *fresh, tcb_error *error)
{
    const tcb_input *head = &stored->head_bytes;
    tcb_block *block;
    TCB_TRY(describe_key_columns(stored->columns, stored->head.parts, fresh, error));
    TCB_TRY(tcb_table_extension(table, stored->tag, &block, error));
    TCB_TRY(tcb_block_check(block, 0, block->size, error));
    TCB_TRY(build_lazy_index(table, fresh, error));
    if (tcb_key_sections_of(&fresh->head).end == block->size &&
        memcmp(fresh->data, block->data, block->size) == 0 &&
        memcmp(fresh->data, tcb_input_next(head), tcb_input_left(head)) == 0)
        return TCB_OK;
    return tcb_blame(
        fresh->columns[0],
        TCB_FAIL_AT(error, TCB_ERR_CORRUPT, block->origin, "the data does not match the key index"),
        error);
}

tcb_status tcb_verify_key_indexes(const tcb_table *table, tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    tcb_status status;
    while ((status = next_stored_index(table, &stored, error)) == TCB_OK) {
        tcb_index fresh;
        status = verify_stored_index(tcb_table_mutable(table), &stored, &fresh, error);
        tcb_buffer_release(&fresh.built);
        TCB_TRY(status);
    }
    return status == TCB_END ? TCB_OK : status;
}

void tcb_release_key_indexes(tcb_table *table)
{
    for (tcb_index *index = atomic_load(&table->key_indexes), *older; index; index = older) {
        older = index->older;
        release_key_index(table, index);
    }
}
