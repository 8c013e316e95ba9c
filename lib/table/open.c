/* A table's life, from its bytes to its last reference. */
#include "keys/index.h"
#include "table/load.h"

#define SMALLEST_DEFAULT_LIMIT (UINT64_C(1) << 30)
enum { DEFAULT_LIMIT_PER_BYTE = 64 };

static const tcb_options *options_or_defaults(const tcb_options *options)
{
    static const tcb_options defaults;
    return options ? options : &defaults;
}

static tcb_status create_table(const tcb_options *options, tcb_table **created, tcb_error *error)
{
    *created = NULL;
    uint64_t limit = options->memory_limit ? options->memory_limit : TCB_NO_LIMIT;
    tcb_heap heap;
    tcb_heap_init(&heap, options->allocator, limit);
    tcb_table *table;
    TCB_TRY(tcb_allocate(&heap, sizeof *table, &table, error));
    memset(table, 0, sizeof *table);
    tcb_heap_init(&table->heap, options->allocator, limit);
    atomic_init(&table->heap.used, sizeof *table);
    atomic_init(&table->references, 1);
    table->arena.heap = &table->heap;
    *created = table;
    return TCB_OK;
}

static tcb_status load_table(tcb_table *table, const tcb_options *options, tcb_error *error)
{
    if (!options->memory_limit) {
        uint64_t scaled = tcb_size_mul(table->source.size, DEFAULT_LIMIT_PER_BYTE);
        table->heap.limit =
            (size_t)TCB_MIN(TCB_MAX(scaled, SMALLEST_DEFAULT_LIMIT), table->heap.limit);
    }
    tcb_input in = {.data = tcb_source_start(&table->source, TCB_KEY_CHECK_AT),
                    .size = TCB_MIN(table->source.size, TCB_KEY_CHECK_AT)};
    TCB_TRY(tcb_header_read_clear(&in, options->accept_102, &table->header, error));
    TCB_TRY(tcb_load_seal(table, options, error));
    TCB_TRY(tcb_load_descriptors(table, in.at, error));
    TCB_TRY(tcb_load_root(table, error));
    table->check_sums = table->extended && !options->skip_checksums;
    return options->schema ? tcb_load_schema(table, options->schema, error) : TCB_OK;
}

/* `status` is that of getting the table's bytes. */
static tcb_status finish_opening(tcb_status status, const tcb_options *options, tcb_table **table,
                                 tcb_error *error)
{
    if (status == TCB_OK)
        status = load_table(*table, options, error);
    if (status < 0) {
        tcb_close(*table);
        *table = NULL;
    }
    return status;
}

static tcb_status check_stream_start(const uint8_t *bytes, size_t size, tcb_error *error)
{
    tcb_header header;
    return tcb_header_read_clear(&(tcb_input){.data = bytes, .size = size}, true, &header, error);
}

/* The default limit grows with the file, which would be no limit for a stream. */
static tcb_stream_guard stream_guard_for(const tcb_options *options)
{
    return (tcb_stream_guard){TCB_KEY_CHECK_AT, check_stream_start,
                              options->memory_limit ? TCB_NO_LIMIT : SMALLEST_DEFAULT_LIMIT};
}

tcb_status tcb_open(const char *path, const tcb_options *options, tcb_table **table,
                    tcb_error *error)
{
    options = options_or_defaults(options);
    TCB_TRY(create_table(options, table, error));
    tcb_stream_guard guard = stream_guard_for(options);
    tcb_status status =
        tcb_source_open(&(*table)->source, path, options->mode, &guard, &(*table)->heap, error);
    return finish_opening(status, options, table, error);
}

tcb_status tcb_open_fd(int fd, uint64_t offset, uint64_t length, const tcb_options *options,
                       tcb_table **table, tcb_error *error)
{
    options = options_or_defaults(options);
    TCB_TRY(create_table(options, table, error));
    tcb_stream_guard guard = stream_guard_for(options);
    tcb_status status =
        tcb_source_open_range(&(*table)->source, tcb_file_of_descriptor(fd), offset, length,
                              options->mode, &guard, &(*table)->heap, error);
    return finish_opening(status, options, table, error);
}

static tcb_status adopt_bytes(tcb_table *table, const void *bytes, size_t size, tcb_mode mode,
                              tcb_error *error)
{
    tcb_source *source = &table->source;
    source->data = size ? bytes : ""; /* even adding 0 to NULL is undefined */
    source->size = size;
    if (mode != TCB_MODE_COPY || !size)
        return TCB_OK;
    TCB_TRY(tcb_allocate(&table->heap, size, &source->copy, error));
    source->copy_size = size;
    source->data = memcpy(source->copy, bytes, size);
    return TCB_OK;
}

tcb_status tcb_open_memory(const void *bytes, size_t size, const tcb_options *options,
                           tcb_table **table, tcb_error *error)
{
    options = options_or_defaults(options);
    TCB_TRY(create_table(options, table, error));
    return finish_opening(adopt_bytes(*table, bytes, size, options->mode, error), options, table,
                          error);
}

tcb_status tcb_open_within(const tcb_table *parent, const uint8_t *bytes, size_t size,
                           const tcb_options *options, tcb_table **table, tcb_error *error)
{
    TCB_TRY(tcb_open_memory(bytes, size, options, table, error));
    (*table)->parent = tcb_retain(parent);
    return TCB_OK;
}

tcb_table *tcb_retain(const tcb_table *table)
{
    tcb_table *shared = tcb_table_mutable(table);
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

static void destroy_table(tcb_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        tcb_column *column = &table->columns[i];
        tcb_arena_release(&column->plan_arena);
        tcb_arena_release(&column->kept_arena);
        if (column->elements)
            tcb_arena_release(&column->elements->kept_arena);
    }
    tcb_release_key_indexes(table);
    tcb_constraints_release(&table->constraints);
    tcb_arena_release(&table->arena);
    tcb_source_close(&table->source, &table->heap);
    tcb_wipe(table->key, sizeof table->key);
    tcb_release(&table->heap, table, sizeof *table);
}

void tcb_close(tcb_table *table)
{
    while (table && atomic_fetch_sub_explicit(&table->references, 1, memory_order_acq_rel) == 1) {
        tcb_table *parent = table->parent;
        destroy_table(table);
        table = parent;
    }
}
