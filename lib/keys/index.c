/* Building and keeping a table's key indexes. */
#include "keys/index.h"

#include "keys/walk.h"
#include "table/load.h"
#include "tcbmap.h"

tcb_status tcb_index_start(const tcb_column *const *columns, size_t count, tcb_index *index,
                           tcb_error *error)
{
    *index = (tcb_index){
        .head.parts = (uint32_t)count, .block = &index->unstored, .unstored.origin = TCB_NO_OFFSET};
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
        tcb_key_type_add(&index->type, tcb_column_tag(columns[i]), type);
    }
    tcb_ctype first = index->type.parts[0].ctype;
    index->integer = count == 1 && (first == TCB_AS_I32 || first == TCB_AS_I64);
    return TCB_OK;
}

static tcb_status read_key_part(const void *context, size_t part, void *values, uint8_t *presence,
                                tcb_error *error)
{
    const tcb_index *index = context;
    return tcb_read(index->columns[part], index->type.parts[part].ctype, 0, index->rows, values,
                    presence, error);
}

/* Rows that are sorted already need no working memory. Most others show that in their first few. */
static tcb_status append_key_index(tcb_index *index, size_t *start, tcb_error *error)
{
    bool tree_may_fit = index->rows / 2 <= index->built.heap->limit;
    for (tcb_walk_order order = TCB_WALK_FORWARD; tree_may_fit && order <= TCB_WALK_BACKWARD;
         order++) {
        tcb_key_walk walk;
        tcb_key_stream stream = tcb_key_walk_start(&walk, index, order);
        tcb_status status =
            tcb_key_index_append(&stream, &index->built, TCB_KEY_INDEX_ALIGNMENT, start, error);
        if (status != TCB_END)
            return status;
    }
    tcb_key_source source = {index->type, index->rows, read_key_part, index};
    return tcb_key_index_build(&source, &index->built, TCB_KEY_INDEX_ALIGNMENT, start, error);
}

static tcb_status build_key_index(tcb_table *table, tcb_index *index, tcb_error *error)
{
    size_t start;
    index->built.heap = &table->heap;
    tcb_status status = append_key_index(index, &start, error);
    if (status < 0) {
        tcb_error_prefix(error, "building a key index");
        return tcb_blame(index->columns[0], status, error);
    }
    index->data = index->built.data + start;
    tcb_input in = {.data = index->data, .size = tcb_key_head_size(index->type.count)};
    return tcb_key_head_read(&in, index->built.size - start, &index->head, error);
}

static tcb_status load_key_index(tcb_table *table, const tcb_column *const *columns, size_t count,
                                 tcb_index *index, tcb_error *error)
{
    TCB_TRY(tcb_index_start(columns, count, index, error));
    tcb_status status = tcb_index_open_stored(table, index, error);
    if (status == TCB_END)
        status = tcb_index_open_sequence(index, error);
    if (status == TCB_END)
        status = build_key_index(table, index, error);
    if (status == TCB_OK)
        index->at = tcb_key_sections_of(&index->head);
    return tcb_column_finish(columns[0], status, error);
}

static void release_key_index(tcb_table *table, tcb_index *index)
{
    tcb_buffer_release(&index->built);
    tcb_release(&table->heap, index, sizeof *index);
}

static void release_key_indexes(tcb_table *table)
{
    for (tcb_index *index = atomic_load(&table->key_indexes), *older; index; index = older) {
        older = index->older;
        release_key_index(table, index);
    }
}

static const tcb_index *kept_key_index(const tcb_table *table, const tcb_column *const *columns,
                                       size_t count)
{
    if (count == 1)
        return tcb_column_key_index(columns[0]);
    const tcb_index *index = atomic_load_explicit(&table->key_indexes, memory_order_acquire);
    while (index && !tcb_index_is_on(index, columns, count))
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
    table->release_indexes = release_key_indexes;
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

tcb_status tcb_index_warm(const tcb_index *index, tcb_error *error)
{
    tcb_status status = tcb_block_check(index->block, 0, index->block->size, error);
    for (size_t i = 0; i < index->head.parts && status == TCB_OK; i++)
        status = tcb_column_warm(index->columns[i], error);
    return tcb_column_finish(index->columns[0], status, error);
}

tcb_index_info tcb_index_describe(const tcb_index *index)
{
    return (tcb_index_info){.columns = index->columns,
                            .column_count = index->head.parts,
                            .rows = index->head.count,
                            .distinct = index->head.distinct,
                            .stored = index->block != &index->unstored,
                            .bytes = index->data ? index->at.end : 0};
}
