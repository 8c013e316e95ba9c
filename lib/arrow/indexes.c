/* A table's stored indexes in the metadata of its schema, as tags: "1;2,5" is an index on column 1
 * and another on columns 2 and 5. */
#include <inttypes.h>
#include <stdio.h>

#include "arrow/export.h"
#include "arrow/import.h"
#include "arrow/metadata.h"

static tcb_status spell_indexes(const tcb_table *table, tcb_buffer *text, tcb_error *error)
{
    /* A damaged index is no reason to refuse the columns, so the list just ends there. */
    const tcb_index *index;
    for (size_t number = 0; tcb_stored_index(table, number, &index, NULL) == TCB_OK; number++) {
        tcb_index_info info = tcb_index_describe(index);
        for (size_t i = 0; i < info.column_count; i++) {
            char tag[sizeof ";2147483647"];
            int size = snprintf(tag, sizeof tag, "%c%" PRId32, i ? ',' : ';',
                                tcb_column_tag(info.columns[i]));
            size_t skipped = !text->size;
            TCB_TRY(tcb_buffer_append(text, tag + skipped, (size_t)size - skipped, error));
        }
    }
    return TCB_OK;
}

tcb_status tcb_export_indexes(tcb_export *owner, struct ArrowSchema *schema, tcb_error *error)
{
    tcb_buffer text = {.heap = &owner->heap};
    tcb_status status = spell_indexes(owner->parts[0], &text, error);
    if (status == TCB_OK && text.size) {
        tcb_metadata_pair pair = {TCB_METADATA_INDEXES, {(const char *)text.data, text.size}};
        status = tcb_metadata_make(&pair, 1, tcb_export_arena(schema->private_data),
                                   &schema->metadata, error);
    }
    tcb_buffer_release(&text);
    return status;
}

/* Takes the text up to the next `separator`, and the separator. */
static tcb_string take_index_word(tcb_string *text, char separator)
{
    const char *end = memchr(text->data, separator, text->size);
    tcb_string word = {text->data, end ? (size_t)(end - text->data) : text->size};
    size_t taken = word.size + (end != NULL);
    *text = (tcb_string){text->data + taken, text->size - taken};
    return word;
}

/* The number of key columns, or 0 if one of them is gone or is no longer a scalar. */
static size_t find_key_columns(tcb_string tags, const tcb_import_column *columns, size_t count,
                               size_t key[TCB_MAX_KEY_COLUMNS])
{
    size_t parts = 0;
    while (tags.size) {
        int32_t tag = tcb_parse_arrow_number(take_index_word(&tags, ','));
        size_t at = 0;
        while (at < count && columns[at].exported_tag != tag)
            at++;
        if (tag < 1 || at == count || columns[at].field.type.array || parts == TCB_MAX_KEY_COLUMNS)
            return 0;
        key[parts++] = at;
    }
    return parts;
}

tcb_status tcb_import_indexes(tcb_writer *writer, const struct ArrowSchema *schema,
                              const tcb_import_column *columns, size_t count, tcb_error *error)
{
    tcb_string indexes = tcb_metadata_find(schema->metadata, TCB_METADATA_INDEXES);
    while (indexes.size) {
        size_t key[TCB_MAX_KEY_COLUMNS];
        size_t parts = find_key_columns(take_index_word(&indexes, ';'), columns, count, key);
        if (parts)
            TCB_TRY(tcb_writer_add_index(writer, key, parts, error));
    }
    return TCB_OK;
}
