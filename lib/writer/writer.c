/* Opening and closing a writer, and declaring its columns and indexes. */
#include "writer/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "schema/schema.h"
#include "writer/assemble.h"

static const uint8_t *keep_writer_key(uint8_t *copy, const uint8_t *key)
{
    return key ? memcpy(copy, key, TCB_KEY_SIZE) : NULL;
}

tcb_status tcb_writer_open(const tcb_writer_options *options, tcb_writer **writer, tcb_error *error)
{
    *writer = NULL;
    tcb_writer_options settings = options ? *options : (tcb_writer_options){0};
    uint32_t version;
    TCB_TRY(tcb_check_writer_options(&settings, &version, error));
    if ((unsigned)settings.layout > TCB_LAYOUT_RAW)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the layout must be fast, small or raw");

    tcb_heap heap;
    tcb_heap_init(&heap, settings.allocator, TCB_NO_LIMIT);
    tcb_writer *made;
    TCB_TRY(tcb_allocate(&heap, sizeof *made, &made, error));
    tcb_buffer empty = {.heap = &made->heap};
    *made = (tcb_writer){.heap = heap,
                         .options = settings,
                         .drafts = empty,
                         .indexes = empty,
                         .outputs = empty,
                         .tags = tcb_pool_start(&made->heap),
                         .names = tcb_pool_start(&made->heap)};
    made->options.version = version;
    made->options.encryption_key = keep_writer_key(made->encryption_key, settings.encryption_key);
    made->options.mac_key = keep_writer_key(made->mac_key, settings.mac_key);
    *writer = made;
    return TCB_OK;
}

void tcb_writer_close(tcb_writer *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < tcb_draft_count(writer); i++) {
        tcb_block_rows *rows = &tcb_draft_at(writer, i)->rows;
        tcb_buffer_release(&rows->row_bits.bytes);
        tcb_buffer_release(&rows->element_bits.bytes);
        tcb_items_release(&rows->lengths);
        tcb_value_list_release(&rows->values);
    }
    for (size_t i = 0; i < writer->outputs.size / sizeof(tcb_buffer); i++)
        tcb_buffer_release((tcb_buffer *)(void *)writer->outputs.data + i);
    tcb_buffer_release(&writer->drafts);
    tcb_buffer_release(&writer->indexes);
    tcb_buffer_release(&writer->outputs);
    tcb_pool_release(&writer->tags);
    tcb_pool_release(&writer->names);
    tcb_wipe(writer->encryption_key, TCB_KEY_SIZE);
    tcb_wipe(writer->mac_key, TCB_KEY_SIZE);
    tcb_release(&writer->heap, writer, sizeof *writer);
}

tcb_status tcb_find_draft(const tcb_writer *writer, size_t column, tcb_draft **draft,
                          tcb_error *error)
{
    if (column >= tcb_draft_count(writer))
        return TCB_FAIL(error, TCB_ERR_RANGE, "there is no column %zu among the %zu declared",
                        column, tcb_draft_count(writer));
    *draft = tcb_draft_at(writer, column);
    return TCB_OK;
}

static tcb_status check_writable_field(const tcb_writer *writer, const tcb_field *field,
                                       tcb_error *error)
{
    if (tcb_draft_count(writer) == TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the table is over the limit of %d columns",
                        TCB_MAX_DESCRIPTORS);
    if (field->tag >= TCB_FIRST_EXTENSION_TAG && !writer->options.bare)
        return TCB_FAIL(error, TCB_ERR_SCHEMA,
                        "tags from %d on are kept for extensions; only a bare file can use them",
                        TCB_FIRST_EXTENSION_TAG);
    if (field->type.element_nullable && writer->options.version < TCB_SINCE_SIGNED_HEADER)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "version 103 cannot hold absent elements, as %s may have; use 106 or 107",
                        tcb_type_name(field->type).text);
    return TCB_OK;
}

/* Adds bytes that must be new to `pool`, and points `bytes` at its copy. */
static tcb_status claim_in_pool(tcb_pool *pool, tcb_string *bytes, const char *what,
                                tcb_error *error)
{
    uint32_t known = pool->count;
    int32_t number;
    TCB_TRY(tcb_pool_add(pool, bytes, 1, &number, error));
    if (pool->count == known)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the %s is repeated from an earlier column", what);
    *bytes = tcb_pool_entries(pool)[number];
    return TCB_OK;
}

static tcb_status declare_draft(tcb_writer *writer, tcb_field field, tcb_error *error)
{
    TCB_TRY(check_writable_field(writer, &field, error));
    tcb_string tag = {(const char *)&field.tag, sizeof field.tag};
    TCB_TRY(claim_in_pool(&writer->tags, &tag, "tag", error));
    /* Readers call a column without a name c<tag>, so it takes that name from the others. */
    char unnamed[sizeof "c2147483647"];
    (void)snprintf(unnamed, sizeof unnamed, "c%" PRId32, field.tag);
    const char *name = field.name ? field.name : unnamed;
    tcb_string terminated = {name, strlen(name) + 1};
    TCB_TRY(claim_in_pool(&writer->names, &terminated, "name", error));
    if (field.name)
        field.name = terminated.data;
    tcb_heap *heap = &writer->heap;
    tcb_draft draft = {.field = field,
                       .rows = {.type = field.type,
                                .row_bits.bytes.heap = heap,
                                .element_bits.bytes.heap = heap,
                                .lengths = tcb_items_start(sizeof(int32_t), heap),
                                .values = tcb_value_list_start(field.type.element, heap)}};
    if (writer->options.version >= TCB_SINCE_NO_FIXED_ARRAYS)
        draft.rows.type.fixed_length = 0;
    draft.mark.strings = tcb_pool_now(&draft.rows.values.strings);
    return tcb_buffer_append(&writer->drafts, &draft, sizeof draft, error);
}

tcb_status tcb_writer_add_column(tcb_writer *writer, const tcb_field *field, tcb_error *error)
{
    /* The column is not named in these messages, since the name may be what is wrong. */
    const char *name = field->name ? field->name : "";
    TCB_TRY(
        tcb_check_declaration((tcb_string){name, strlen(name)}, field->tag, field->type, error));
    tcb_field settled = {*name ? name : NULL,
                         field->tag ? field->tag : (int32_t)tcb_draft_count(writer) + 1,
                         field->type};
    tcb_pool_mark tags = tcb_pool_now(&writer->tags), names = tcb_pool_now(&writer->names);
    tcb_status status = declare_draft(writer, settled, error);
    if (status < 0) {
        tcb_pool_rewind(&writer->tags, &tags);
        tcb_pool_rewind(&writer->names, &names);
    }
    return tcb_blame_field(&settled, status, error);
}

static tcb_status add_key_column(const tcb_writer *writer, tcb_index_request *request,
                                 size_t column, tcb_error *error)
{
    tcb_draft *draft;
    TCB_TRY(tcb_find_draft(writer, column, &draft, error));
    if (draft->field.type.array)
        return tcb_blame_field(&draft->field,
                               TCB_FAIL(error, TCB_ERR_TYPE, "an array cannot be a key"), error);
    request->columns[request->count++] = column;
    return TCB_OK;
}

tcb_status tcb_writer_add_index(tcb_writer *writer, const size_t *columns, size_t count,
                                tcb_error *error)
{
    if (writer->options.bare)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "a key index is an extension column, which a bare file cannot hold");
    if (!count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key needs a column");
    if (count > TCB_MAX_KEY_COLUMNS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the key is over the limit of %d columns",
                        TCB_MAX_KEY_COLUMNS);
    tcb_index_request request = {0};
    for (size_t i = 0; i < count; i++)
        TCB_TRY(add_key_column(writer, &request, columns[i], error));

    size_t requests = writer->indexes.size / sizeof request;
    for (size_t i = 0; i < requests; i++)
        if (memcmp(writer->indexes.data + i * sizeof request, &request, sizeof request) == 0)
            return TCB_OK;
    if (requests > TCB_TAG_LAST_KEY_INDEX - TCB_TAG_FIRST_KEY_INDEX)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the table is over the limit of %zu key indexes",
                        requests);
    return tcb_buffer_append(&writer->indexes, &request, sizeof request, error);
}
