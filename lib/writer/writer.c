/* Opening and closing a writer, and declaring its columns. */
#include "writer/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "schema/schema.h"
#include "writer/assemble.h"

enum {
    DEFAULT_WRITTEN_VERSION = 106,
    DEFAULT_WRITER_MEMORY = 1 << 30,
    /* Room for a thread's frames and for a dictionary of the usual size. */
    MEMORY_PER_THREAD = 16 << 20
};

static bool sets_reserved_options(const tcb_writer_options *options)
{
    uint64_t bits = options->reserved_byte;
    for (size_t i = 0; i < TCB_COUNT_OF(options->reserved); i++)
        bits |= options->reserved[i];
    return bits;
}

tcb_status tcb_check_writer_options(const tcb_writer_options *options, uint32_t *version,
                                    tcb_error *error)
{
    if (sets_reserved_options(options))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "a reserved option is set: zero the options, or use a later library");
    if ((unsigned)options->layout > TCB_LAYOUT_RAW)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the layout must be fast, small or raw");
    *version = options->version ? options->version : DEFAULT_WRITTEN_VERSION;
    if (*version != 103 && *version != 106 && *version != 107)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "table format version %" PRIu32 " cannot be written; use 103, 106 or 107",
                        *version);
    bool seals = options->encryption_key || options->mac_key;
    if (seals && *version < TCB_SINCE_SIGNED_HEADER)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "version 103 cannot be encrypted or signed; use 106 or 107");
    if (seals && !options->crypto)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "encrypting or signing needs the crypto library (the crypto option)");
    return TCB_OK;
}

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

    tcb_heap first;
    tcb_heap_init(&first, settings.allocator, TCB_NO_LIMIT);
    tcb_writer *made;
    TCB_TRY(tcb_allocate(&first, sizeof *made, &made, error));
    tcb_heap *heap = &made->spill.heap;
    tcb_buffer empty = {.heap = heap};
    *made =
        (tcb_writer){.options = settings,
                     .rules = {version, settings.layout, settings.bare, TCB_MAX_ROWS, NULL, NULL},
                     .columns = empty,
                     .labels = tcb_pool_start(heap),
                     .taken = empty,
                     .indexes = empty,
                     .constraints = tcb_constraints_start(heap),
                     .outputs = empty};
    tcb_spill_init(&made->spill, settings.allocator,
                   settings.memory_limit ? settings.memory_limit : DEFAULT_WRITER_MEMORY);
    tcb_spill_file_encrypt(&made->spill.file, settings.crypto, settings.encryption_key);
    atomic_init(&heap->used, sizeof *made);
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
    for (size_t i = 0; i < tcb_writer_column_count(writer); i++)
        tcb_column_rows_release(&tcb_writer_columns(writer)[i].rows);
    for (size_t i = 0; i < writer->outputs.size / sizeof(tcb_buffer); i++)
        tcb_buffer_release((tcb_buffer *)(void *)writer->outputs.data + i);
    tcb_buffer_release(&writer->columns);
    tcb_pool_release(&writer->labels);
    tcb_buffer_release(&writer->taken);
    tcb_buffer_release(&writer->indexes);
    tcb_constraints_release(&writer->constraints);
    tcb_buffer_release(&writer->outputs);
    tcb_spill_file_close(&writer->spill.file);
    tcb_wipe(writer->encryption_key, TCB_KEY_SIZE);
    tcb_wipe(writer->mac_key, TCB_KEY_SIZE);
    tcb_release(&writer->spill.heap, writer, sizeof *writer);
}

uint32_t tcb_writer_threads(const tcb_writer *writer)
{
    uint64_t room = TCB_MAX(writer->spill.limit / MEMORY_PER_THREAD, 2);
    return (uint32_t)TCB_MIN(tcb_thread_count(writer->options.threads), room);
}

tcb_status tcb_find_writer_column(const tcb_writer *writer, size_t number,
                                  tcb_writer_column **column, tcb_error *error)
{
    if (number >= tcb_writer_column_count(writer))
        return TCB_FAIL(error, TCB_ERR_RANGE, "there is no column %zu among the %zu declared",
                        number, tcb_writer_column_count(writer));
    *column = &tcb_writer_columns(writer)[number];
    return TCB_OK;
}

tcb_status tcb_writer_find_column(const tcb_writer *writer, const char *name, size_t *column,
                                  tcb_error *error)
{
    for (*column = 0; *column < tcb_writer_column_count(writer); ++*column) {
        const char *declared = tcb_writer_columns(writer)[*column].field.name;
        if (declared && strcmp(declared, name) == 0)
            return TCB_OK;
    }
    return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no column \"%s\"", name);
}

bool tcb_find_writer_tag(const tcb_writer *writer, int32_t tag, size_t *number)
{
    for (*number = 0; *number < tcb_writer_column_count(writer); ++*number)
        if (tcb_writer_columns(writer)[*number].field.tag == tag)
            return true;
    return false;
}

static tcb_status check_writable_field(const tcb_writer *writer, const tcb_field *field,
                                       tcb_error *error)
{
    if (tcb_writer_column_count(writer) == TCB_MAX_DESCRIPTORS)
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

static bool *label_is_taken(const tcb_writer *writer, int32_t label)
{
    return (bool *)writer->taken.data + label;
}

/* Points `bytes` at the writer's copy of them, and gives the copy's number. */
static tcb_status keep_label(tcb_writer *writer, const char **bytes, size_t size, int32_t *label,
                             tcb_error *error)
{
    TCB_TRY(tcb_buffer_reserve(&writer->taken, 1, error));
    TCB_TRY(tcb_pool_add(&writer->labels, &(tcb_string){*bytes, size}, 1, label, error));
    if (writer->taken.size < writer->labels.count)
        writer->taken.data[writer->taken.size++] = false;
    *bytes = tcb_pool_entries(&writer->labels)[*label].data;
    return TCB_OK;
}

static tcb_status keep_text(tcb_writer *writer, const char **text, int32_t *label, tcb_error *error)
{
    return *text ? keep_label(writer, text, strlen(*text) + 1, label, error) : TCB_OK;
}

/* Keeps the field's strings, and gives the labels of its tag and its name if both are free. */
static tcb_status keep_field(tcb_writer *writer, tcb_field *field, int32_t labels[2],
                             tcb_error *error)
{
    TCB_TRY(keep_text(writer, &field->type.zone, labels, error));
    TCB_TRY(keep_text(writer, &field->type.origin, labels, error));
    /* Readers call a column without a name c<tag>, so it takes that name from the others. Without
     * its terminator, the same text stands for the tag and can be no name. */
    char unnamed[sizeof "c2147483647"];
    (void)snprintf(unnamed, sizeof unnamed, "c%" PRId32, field->tag);
    const char *tag = unnamed, *default_name = unnamed;
    TCB_TRY(keep_label(writer, &tag, strlen(tag), &labels[0], error));
    TCB_TRY(keep_text(writer, field->name ? &field->name : &default_name, &labels[1], error));
    if (*label_is_taken(writer, labels[0]) || *label_is_taken(writer, labels[1]))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the %s is repeated from an earlier column",
                        *label_is_taken(writer, labels[0]) ? "tag" : "name");
    return TCB_OK;
}

static tcb_status declare_column(tcb_writer *writer, tcb_field field, tcb_error *error)
{
    int32_t labels[2];
    TCB_TRY(check_writable_field(writer, &field, error));
    TCB_TRY(keep_field(writer, &field, labels, error));
    tcb_writer_column column = {.field = field,
                                .rows = tcb_column_rows_start(field.type, &writer->spill)};
    if (writer->options.version >= TCB_SINCE_NO_FIXED_ARRAYS)
        column.rows.type.fixed_length = 0;
    TCB_TRY(tcb_buffer_append(&writer->columns, &column, sizeof column, error));
    *label_is_taken(writer, labels[0]) = *label_is_taken(writer, labels[1]) = true;
    tcb_spill_expect_columns(&writer->spill, tcb_writer_column_count(writer));
    return TCB_OK;
}

tcb_status tcb_writer_add_column(tcb_writer *writer, const tcb_field *field, tcb_error *error)
{
    /* The column is not named in these messages, since the name may be what is wrong. */
    const char *name = field->name ? field->name : "";
    TCB_TRY(
        tcb_check_declaration((tcb_string){name, strlen(name)}, field->tag, field->type, error));
    tcb_field complete = {*name ? name : NULL,
                          field->tag ? field->tag : (int32_t)tcb_writer_column_count(writer) + 1,
                          field->type};
    return tcb_blame_field(&complete, declare_column(writer, complete, error), error);
}
