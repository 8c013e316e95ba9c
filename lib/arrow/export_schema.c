/* TCB types as Arrow fields. */
#include <inttypes.h>
#include <stdio.h>

#include "arrow/export.h"
#include "arrow/metadata.h"

enum { NUMBERED_TEXT_SIZE = sizeof "+w:4294967295", MOST_BIGINT_DIGITS = 19 };

static bool is_whole_number(tcb_type type)
{
    bool integer =
        type.element == TCB_ENUM || type.element == TCB_INT || type.element == TCB_BIGINT;
    return integer && (type.logical == TCB_PLAIN || type.logical == TCB_UINT64);
}

/* Whether a layer means what the type does. Each value is still checked against it. */
static bool layer_suits(const tcb_layer *layer, tcb_type type)
{
    if (layer->kind >= TCB_LAYER_DICTIONARY)
        return false;
    if (layer->kind == TCB_LAYER_REAL)
        return tcb_reads_as(type.element, tcb_element_ctype(layer->type.element));
    if (is_whole_number(layer->type))
        return is_whole_number(type);
    return layer->type.element == type.element && layer->type.logical == type.logical &&
           layer->type.scale == type.scale &&
           layer->type.precision >= TCB_MIN(type.precision, MOST_BIGINT_DIGITS);
}

/* Makes `stem` and `zone` the column's format, or gives TCB_ABSENT if that does not suit it. */
static tcb_status try_format(tcb_export *owner, tcb_export_column *column, const char *stem,
                             const char *zone, tcb_error *error)
{
    size_t stem_size = strlen(stem);
    size_t zone_size = strlen(zone) + 1;
    char *format;
    TCB_TRY(tcb_arena_allocate(&owner->arena, (uint64_t)stem_size + zone_size, &format, error));
    memcpy(format, stem, stem_size + 1);
    memcpy(format + stem_size, zone, zone_size);
    column->format = format;
    bool known = tcb_parse_arrow_format(format, &column->layer, NULL) == TCB_OK;
    return known && layer_suits(&column->layer, column->type) ? TCB_OK : TCB_ABSENT;
}

static tcb_status try_dictionary(tcb_export *owner, tcb_export_column *column, tcb_error *error)
{
    column->format = "i";
    column->layer = (tcb_layer){.kind = TCB_LAYER_DICTIONARY, .width = sizeof(int32_t)};
    return tcb_export_dictionary(owner, column, error);
}

static tcb_status try_request(tcb_export *owner, tcb_export_column *column,
                              const struct ArrowSchema *requested, tcb_error *error)
{
    if (requested->dictionary)
        return try_dictionary(owner, column, error);
    /* A consumer that asks for float16 expects rounding, so the cast is left to the consumer. */
    if (strcmp(requested->format, "e") == 0)
        return TCB_ABSENT;
    return try_format(owner, column, requested->format, "", error);
}

static tcb_status try_options(tcb_export *owner, tcb_export_column *column,
                              tcb_arrow_strings strings, const char *origin, tcb_error *error)
{
    tcb_logical logical = column->type.logical;
    if (owner->times == TCB_ARROW_TICKS && tcb_logical_is_time(logical)) {
        column->format = "l";
        return tcb_parse_arrow_format(column->format, &column->layer, error);
    }
    if (column->type.element != TCB_STRING || strings == TCB_ARROW_UTF8 || *origin == 'n')
        return TCB_ABSENT;
    if (strings == TCB_ARROW_DICTIONARY)
        return try_dictionary(owner, column, error);
    return try_format(owner, column, logical == TCB_BYTES ? "vz" : "vu", "", error);
}

static tcb_status choose_value_format(tcb_export *owner, tcb_export_column *column,
                                      tcb_arrow_strings strings, const char *origin,
                                      const struct ArrowSchema *requested, tcb_error *error)
{
    tcb_type type = column->type;
    if (type.element == TCB_UUID) {
        column->format = "w:16";
        column->layer = (tcb_layer){.kind = TCB_LAYER_UUID, .width = sizeof(tcb_uuid)};
        return TCB_OK;
    }
    const char *zone = type.logical != TCB_DATETIME_UTC ? "" : type.zone ? type.zone : "UTC";
    tcb_status status = requested ? try_request(owner, column, requested, error) : TCB_ABSENT;
    if (status == TCB_ABSENT)
        status = try_options(owner, column, strings, origin, error);
    if (status == TCB_ABSENT && *origin) {
        status = try_format(owner, column, origin, zone, error);
        if (status == TCB_OK && owner->times == TCB_ARROW_TRUNCATE &&
            column->layer.ticks_per_unit == TCB_NANOSECOND_UNIT) {
            char microseconds[] = {'t', origin[1], 'u', origin[3], '\0'};
            status = try_format(owner, column, microseconds, zone, error);
        }
    }
    if (status == TCB_ABSENT)
        status = try_format(owner, column, tcb_default_arrow_format(type).text, zone, error);
    return status;
}

static bool allows_nulls(const struct ArrowSchema *requested)
{
    return requested && requested->flags & ARROW_FLAG_NULLABLE;
}

tcb_status tcb_export_choose_type(tcb_export *owner, tcb_export_column *column,
                                  tcb_arrow_strings strings, const struct ArrowSchema *requested,
                                  tcb_error *error)
{
    tcb_type type = column->type;
    const char *origin = type.origin ? type.origin : "";
    size_t prefix = strlen(TCB_ORIGIN_LARGE_LIST);
    bool large_list = strncmp(origin, TCB_ORIGIN_LARGE_LIST, prefix) == 0;
    origin += large_list ? prefix : 0;
    column->nullable_field = type.nullable || owner->has_misses || allows_nulls(requested);
    if (type.array && requested) {
        large_list = strcmp(requested->format, "+L") == 0;
        requested = requested->n_children == 1 ? requested->children[0] : NULL;
    }
    column->large_list = large_list && type.array && !type.fixed_length;
    column->nullable_item = type.element_nullable || allows_nulls(requested);
    return choose_value_format(owner, column, strings, origin, requested, error);
}

static tcb_metadata_pair metadata_pair(const char *key, const char *value)
{
    return (tcb_metadata_pair){key, {value, strlen(value)}};
}

/* A scalar column, whose field has its `tag`, or the elements of an array column. */
static tcb_status describe_values(tcb_export *owner, const tcb_export_column *column,
                                  const tcb_metadata_pair *tag, struct ArrowSchema *schema,
                                  tcb_error *error)
{
    tcb_type type = {.element = column->type.element, .logical = column->type.logical};
    tcb_type_text name;
    tcb_metadata_pair pairs[3];
    size_t count = 0;
    if (tag)
        pairs[count++] = *tag;
    if (type.element == TCB_UUID) {
        pairs[count++] = metadata_pair(TCB_METADATA_EXTENSION, "arrow.uuid");
        pairs[count++] = metadata_pair(TCB_METADATA_EXTENSION_DETAILS, "");
    } else if (type.element == TCB_ENUM ||
               (tcb_logical_is_time(type.logical) && !column->layer.ticks_per_unit)) {
        name = tcb_type_name(type);
        pairs[count++] = metadata_pair(TCB_METADATA_TYPE, name.text);
    }
    TCB_TRY(tcb_export_start_schema(owner, column->format, 0, schema, error));
    TCB_TRY(tcb_metadata_make(pairs, count, tcb_export_arena(schema->private_data),
                              &schema->metadata, error));
    if (column->layer.kind != TCB_LAYER_DICTIONARY)
        return TCB_OK;
    TCB_TRY(tcb_arena_allocate_zeroed(tcb_export_arena(schema->private_data), sizeof *schema,
                                      &schema->dictionary, error));
    return tcb_export_start_schema(owner, "u", 0, schema->dictionary, error);
}

static tcb_status describe_list(tcb_export *owner, const tcb_export_column *column,
                                const tcb_metadata_pair *tag, struct ArrowSchema *schema,
                                tcb_error *error)
{
    TCB_TRY(tcb_export_start_schema(owner, column->large_list ? "+L" : "+l", 1, schema, error));
    if (column->type.fixed_length) {
        char *format;
        TCB_TRY(tcb_arena_allocate(tcb_export_arena(schema->private_data), NUMBERED_TEXT_SIZE,
                                   &format, error));
        (void)snprintf(format, NUMBERED_TEXT_SIZE, "+w:%" PRIu32, column->type.fixed_length);
        schema->format = format;
    }
    struct ArrowSchema *item = schema->children[0];
    TCB_TRY(describe_values(owner, column, NULL, item, error));
    item->name = "item";
    item->flags = column->nullable_item ? ARROW_FLAG_NULLABLE : 0;
    return tcb_metadata_make(tag, 1, tcb_export_arena(schema->private_data), &schema->metadata,
                             error);
}

static tcb_status describe_field(tcb_export *owner, const tcb_export_column *column,
                                 struct ArrowSchema *schema, tcb_error *error)
{
    /* snprintf() would take a fifth of the time that a field does. */
    char digits[NUMBERED_TEXT_SIZE] = "", *number = digits + sizeof digits - 1;
    for (int32_t rest = tcb_column_tag(column->in_part[0]); rest > 0; rest /= 10)
        *--number = (char)('0' + rest % 10);
    tcb_metadata_pair tag = metadata_pair(TCB_METADATA_TAG, number);
    TCB_TRY(column->type.array ? describe_list(owner, column, &tag, schema, error)
                               : describe_values(owner, column, &tag, schema, error));
    schema->name = tcb_column_name(column->in_part[0]);
    schema->flags = column->nullable_field ? ARROW_FLAG_NULLABLE : 0;
    return TCB_OK;
}

tcb_status tcb_export_schema(tcb_export *owner, struct ArrowSchema *schema, tcb_error *error)
{
    TCB_TRY(tcb_export_start_schema(owner, "+s", owner->column_count, schema, error));
    for (size_t i = 0; i < owner->column_count; i++)
        TCB_TRY(describe_field(owner, &owner->columns[i], schema->children[i], error));
    return tcb_export_indexes(owner, schema, error);
}
