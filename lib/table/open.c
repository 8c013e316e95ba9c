/* A table's life, from its bytes to its last reference. */
#include "table/open.h"

#include "table/load.h"
#include "table/options.h"

#define SMALLEST_DEFAULT_LIMIT (UINT64_C(1) << 30)
enum { DEFAULT_LIMIT_PER_BYTE = 64 };

static tcb_status create_table(const tcb_options *options, tcb_table **created, tcb_error *error)
{
    uint64_t limit = options->memory_limit ? options->memory_limit : TCB_NO_LIMIT;
    tcb_heap heap;
    tcb_heap_init(&heap, options->allocator, limit);
    tcb_table *table;
    TCB_TRY(tcb_allocate(&heap, sizeof *table, &table, error));
    memset(table, 0, sizeof *table);
    tcb_heap_init(&table->heap, options->allocator, limit);
    atomic_init(&table->heap.used, sizeof *table);
    atomic_init(&table->references, 1);
    table->guard = &table->source.guard;
    table->threads = options->threads;
    table->arena.heap = &table->heap;
    *created = table;
    return TCB_OK;
}

static tcb_status check_stream_start(const uint8_t *bytes, size_t size, tcb_error *error)
{
    tcb_header header;
    return tcb_header_read_clear(&(tcb_input){.data = bytes, .size = size}, true, &header, error);
}

static tcb_status adopt_bytes(tcb_table *table, const tcb_location *where, tcb_mode mode,
                              tcb_error *error)
{
    tcb_source *source = &table->source;
    size_t size = (size_t)where->size;
    source->data = size ? where->bytes : ""; /* even adding 0 to NULL is undefined */
    source->size = size;
    if (where->parent) {
        table->parent = tcb_retain(where->parent);
        table->guard = where->parent->guard;
    } else if (mode == TCB_MODE_COPY && size) {
        TCB_TRY(tcb_allocate(&table->heap, size, &source->copy, error));
        source->copy_size = size;
        source->data = memcpy(source->copy, where->bytes, size);
    }
    return TCB_OK;
}

static tcb_status get_table_bytes(tcb_table *table, const tcb_location *where,
                                  const tcb_options *options, tcb_error *error)
{
    /* The default limit grows with the file, which would be no limit for a stream. */
    const tcb_stream_limits limits = {TCB_KEY_CHECK_AT, check_stream_start,
                                      options->memory_limit ? TCB_NO_LIMIT
                                                            : SMALLEST_DEFAULT_LIMIT};
    if (where->kind == TCB_AT_MEMORY)
        return adopt_bytes(table, where, options->mode, error);
    if (where->kind == TCB_AT_FD)
        return tcb_source_open_fd(&table->source, where->fd, where->offset, where->size,
                                  options->mode, &limits, &table->heap, error);
    if (where->unidentified)
        return tcb_source_open_unidentified(&table->source, where->path, options->mode, &limits,
                                            &table->heap, error);
    return tcb_source_open(&table->source, where->path, options->mode, &limits, &table->heap,
                           error);
}

/* The early word that best tells this file from another. An encrypted file's content id is not
 * stored as it reads, but its nonce depends on the contents too. Without either, what comes before
 * the first block is ROOT's checksum or the last block's size. */
static tcb_watched_word telling_word(const tcb_table *table)
{
    const tcb_source *source = &table->source;
    if (table->header.encrypted)
        return (tcb_watched_word){source->data + TCB_NONCE_AT, tcb_load_u64(table->nonce)};
    if (table->content_id)
        return (tcb_watched_word){source->data + table->content_id_at, table->content_id};
    size_t end = table->header.descriptors ? (size_t)table->slots[table->extended].offset : 0;
    end = TCB_MAX(end, sizeof(uint64_t));
    size_t at = end - sizeof(uint64_t);
    return (tcb_watched_word){source->data + at, tcb_load_u64(tcb_source_start(source, end) + at)};
}

/* A writer that has passed the content id but not SUMS leaves old blocks that pass their checks,
 * and would replace them unnoticed. Looking for that costs a read of SUMS, so a file that has been
 * left alone for a while is spared. */
static bool may_have_writer(const tcb_source *source)
{
    enum { QUIET_SECONDS = 600 };
    return !tcb_guard_is_quiet(&source->guard) &&
           tcb_os_now() < source->identity.changed + QUIET_SECONDS * TCB_SECOND_IN_NANOSECONDS;
}

bool tcb_is_container(const tcb_table *table, int32_t tag)
{
    return table->extended && !table->column_count && tcb_slot_by_tag(table, tag);
}

static tcb_status load_table(tcb_table *table, tcb_options options, unsigned flags,
                             tcb_error *error)
{
    if (!options.memory_limit) {
        uint64_t scaled = tcb_size_mul(table->source.size, DEFAULT_LIMIT_PER_BYTE);
        scaled = TCB_MAX(scaled, SMALLEST_DEFAULT_LIMIT);
        atomic_store_explicit(&table->heap.limit, (size_t)TCB_MIN(scaled, (uint64_t)PTRDIFF_MAX),
                              memory_order_relaxed);
    }
    tcb_input in = {.data = tcb_source_start(&table->source, TCB_KEY_CHECK_AT),
                    .size = TCB_MIN(table->source.size, TCB_KEY_CHECK_AT)};
    TCB_TRY(tcb_header_read_clear(&in, options.accept_102, &table->header, error));
    if (flags & TCB_OPEN_UNSIGNED && !table->header.has_mac)
        options.mac_key = NULL;
    TCB_TRY(tcb_load_seal(table, &options, error));
    TCB_TRY(tcb_load_descriptors(table, in.at, error));
    TCB_TRY(tcb_load_root(table, error));
    table->check_sums = table->extended && !options.skip_checksums;
    if (table->source.guard.mapping.start)
        tcb_guard_watch(&table->source.guard, telling_word(table));
    if (table->check_sums && may_have_writer(&table->source))
        TCB_TRY(tcb_check_content_id(table, error));
    if (!tcb_is_container(table, TCB_TAG_PARTS)) {
        if (options.schema)
            TCB_TRY(tcb_load_schema(table, options.schema, error));
        tcb_declare_columns(table);
        return TCB_OK;
    }
    if (flags & TCB_OPEN_LISTS)
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_TYPE,
                    "this file lists the parts of a table; open it with tcb_dataset_open()");
}

tcb_status tcb_open_at(const tcb_location *where, const tcb_options *options, unsigned flags,
                       tcb_table **table, tcb_error *error)
{
    *table = NULL;
    tcb_table *made;
    TCB_TRY(tcb_options_check(&options, error));
    TCB_TRY(create_table(options, &made, error));
    tcb_status status = get_table_bytes(made, where, options, error);
    if (status == TCB_OK)
        status = tcb_guard_check(made->guard, load_table(made, *options, flags, error), error);
    if (status < 0)
        tcb_close(made);
    else
        *table = made;
    return status;
}

tcb_status tcb_open(const char *path, const tcb_options *options, tcb_table **table,
                    tcb_error *error)
{
    const tcb_location where = {.kind = TCB_AT_PATH, .path = path, .unidentified = true};
    return tcb_open_at(&where, options, 0, table, error);
}

tcb_status tcb_open_fd(int fd, uint64_t offset, uint64_t length, const tcb_options *options,
                       tcb_table **table, tcb_error *error)
{
    const tcb_location where = {.kind = TCB_AT_FD, .fd = fd, .offset = offset, .size = length};
    return tcb_open_at(&where, options, 0, table, error);
}

tcb_status tcb_open_memory(const void *bytes, size_t size, const tcb_options *options,
                           tcb_table **table, tcb_error *error)
{
    const tcb_location where = {.kind = TCB_AT_MEMORY, .bytes = bytes, .size = size};
    return tcb_open_at(&where, options, 0, table, error);
}

bool tcb_is_protected(const tcb_table *table)
{
    const tcb_table *holder = table;
    while (holder->parent)
        holder = holder->parent;
    return !holder->source.mapping.start && tcb_guard_will_last(table->guard);
}

tcb_status tcb_check_current(const tcb_table *table, tcb_error *error)
{
    return tcb_guard_check(table->guard, TCB_OK, error);
}

tcb_table *tcb_retain(const tcb_table *table)
{
    tcb_table *shared = tcb_table_mutable(table);
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

static void destroy_table(tcb_table *table)
{
    tcb_heap_end(&table->heap);
    tcb_release_columns(table);
    if (table->release_indexes)
        table->release_indexes(table);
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
