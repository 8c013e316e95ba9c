/* TCB types as Arrow fields. */
#include <inttypes.h>
#include <stdio.h>

#include "arrow/export.h"
#include "arrow/metadata.h"

enum { NUMBERED_TEXT_SIZE = sizeof "+w:4294967295" };

static const char *value_format(const tcb_export_column *column, tcb_arrow_times times)
{
    static const char *const of_element[] = {
        [TCB_ENUM] = "i",  [TCB_BOOL] = "b",   [TCB_INT] = "i",    [TCB_BIGINT] = "l",
        [TCB_FLOAT] = "f", [TCB_DOUBLE] = "g", [TCB_UUID] = "w:16"};
    static const char *const of_time[] = {
        [TCB_DATETIME] = "tsu:", [TCB_DATETIME_UTC] = "tsu:UTC", [TCB_TIMESPAN] = "tDu"};
    static const char *const of_strings[] = {
        [TCB_ARROW_UTF8] = "u", [TCB_ARROW_VIEWS] = "vu", [TCB_ARROW_DICTIONARY] = "i"};

    if (column->type.element == TCB_STRING)
        return of_strings[column->strings];
    if (column->type.logical != TCB_PLAIN && times != TCB_ARROW_TICKS)
        return of_time[column->type.logical];
    return of_element[column->type.element];
}

static tcb_status attach_metadata(struct ArrowSchema *schema, const tcb_metadata *metadata,
                                  tcb_error *error)
{
    if (!metadata->count)
        return TCB_OK;
    tcb_metadata *kept;
    TCB_TRY(tcb_arena_allocate(tcb_export_arena(schema->private_data), sizeof *kept, &kept, error));
    *kept = *metadata;
    schema->metadata = (const char *)kept;
    return TCB_OK;
}

/* A scalar column, or the elements of an array column. */
static tcb_status describe_values(tcb_export *owner, const tcb_export_column *column,
                                  tcb_metadata *metadata, struct ArrowSchema *schema,
                                  tcb_error *error)
{
    tcb_type type = {.element = column->type.element, .logical = column->type.logical};
    if (type.element == TCB_UUID) {
        tcb_metadata_add(metadata, TCB_METADATA_EXTENSION, "arrow.uuid");
        tcb_metadata_add(metadata, TCB_METADATA_EXTENSION_DETAILS, "");
    }
    if (type.element == TCB_ENUM || (type.logical != TCB_PLAIN && owner->times == TCB_ARROW_TICKS))
        tcb_metadata_add(metadata, TCB_METADATA_TYPE, tcb_type_name(type).text);

    TCB_TRY(tcb_export_start_schema(owner, value_format(column, owner->times), 0, schema, error));
    if (column->strings != TCB_ARROW_DICTIONARY)
        return TCB_OK;
    TCB_TRY(tcb_arena_allocate_zeroed(tcb_export_arena(schema->private_data), sizeof *schema,
                                      &schema->dictionary, error));
    return tcb_export_start_schema(owner, "u", 0, schema->dictionary, error);
}

static tcb_status describe_list(tcb_export *owner, const tcb_export_column *column,
                                struct ArrowSchema *schema, tcb_error *error)
{
    TCB_TRY(tcb_export_start_schema(owner, "+l", 1, schema, error));
    if (column->type.fixed_length) {
        char *format;
        TCB_TRY(tcb_arena_allocate(tcb_export_arena(schema->private_data), NUMBERED_TEXT_SIZE,
                                   &format, error));
        (void)snprintf(format, NUMBERED_TEXT_SIZE, "+w:%" PRIu32, column->type.fixed_length);
        schema->format = format;
    }
    struct ArrowSchema *item = schema->children[0];
    tcb_metadata metadata = {0};
    TCB_TRY(describe_values(owner, column, &metadata, item, error));
    item->name = "item";
    item->flags = column->type.element_nullable ? ARROW_FLAG_NULLABLE : 0;
    return attach_metadata(item, &metadata, error);
}

static tcb_status describe_field(tcb_export *owner, const tcb_export_column *column,
                                 struct ArrowSchema *schema, tcb_error *error)
{
    char tag[NUMBERED_TEXT_SIZE];
    (void)snprintf(tag, sizeof tag, "%" PRId32, tcb_column_tag(column->column));
    tcb_metadata metadata = {0};
    tcb_metadata_add(&metadata, TCB_METADATA_TAG, tag);

    if (column->type.array)
        TCB_TRY(describe_list(owner, column, schema, error));
    else
        TCB_TRY(describe_values(owner, column, &metadata, schema, error));
    schema->name = tcb_column_name(column->column);
    schema->flags = column->type.nullable ? ARROW_FLAG_NULLABLE : 0;
    return attach_metadata(schema, &metadata, error);
}

tcb_status tcb_export_schema(tcb_export *owner, struct ArrowSchema *schema, tcb_error *error)
{
    TCB_TRY(tcb_export_start_schema(owner, "+s", owner->column_count, schema, error));
    for (size_t i = 0; i < owner->column_count; i++)
        TCB_TRY(describe_field(owner, &owner->columns[i], schema->children[i], error));
    return TCB_OK;
}
