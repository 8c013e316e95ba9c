/* Arrow fields as TCB types. */
#include <stdio.h>

#include "arrow/import.h"
#include "arrow/metadata.h"
#include "tcbmap/column.h"

/* Storing only the storage of an unknown extension would drop what its values mean. */
static tcb_status parse_extension(const char *format, tcb_string name, tcb_layer *layer,
                                  tcb_error *error)
{
    if (tcb_metadata_is(name, "arrow.json"))
        return tcb_parse_arrow_format(format, layer, error);
    if (tcb_metadata_is(name, "arrow.uuid") && strcmp(format, "w:16") == 0)
        *layer = (tcb_layer){.kind = TCB_LAYER_UUID, .width = 16, .type = {.element = TCB_UUID}};
    else if (tcb_metadata_is(name, "arrow.bool8") && strcmp(format, "c") == 0)
        *layer = (tcb_layer){.kind = TCB_LAYER_INTEGER, .width = 1, .type = {.element = TCB_BOOL}};
    else
        return TCB_FAIL(error, TCB_ERR_TYPE,
                        "TCB cannot hold the Arrow extension type %.*s; cast it to a plain type",
                        (int)name.size, name.data);
    return TCB_OK;
}

/* Metadata outlives a cast, so it counts only on the format that it was exported with. */
static void restore_exported_type(const struct ArrowSchema *schema, tcb_layer *layer)
{
    tcb_string name = tcb_metadata_find(schema->metadata, TCB_METADATA_TYPE);
    if (strcmp(schema->format, "i") == 0 && tcb_metadata_is(name, "enum"))
        layer->type.element = TCB_ENUM;
    if (strcmp(schema->format, "l") != 0)
        return;
    for (tcb_logical logical = TCB_DATETIME; logical <= TCB_DATE; logical++) {
        tcb_type type = {.element = TCB_BIGINT, .logical = logical};
        if (tcb_metadata_is(name, tcb_type_name(type).text))
            layer->type.logical = logical;
    }
}

static tcb_status parse_positions(const char *format, tcb_layer_kind kind, tcb_layer *layer,
                                  tcb_error *error)
{
    size_t child = layer->child;
    TCB_TRY(tcb_parse_arrow_format(format, layer, error));
    if (layer->kind != TCB_LAYER_INTEGER)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "its indexes or run ends are not integers");
    layer->kind = kind;
    layer->child = child;
    return TCB_OK;
}

static tcb_status parse_layer(const struct ArrowSchema *schema, tcb_layer *layer, tcb_error *error)
{
    tcb_string extension = tcb_metadata_find(schema->metadata, TCB_METADATA_EXTENSION);
    TCB_TRY(extension.data ? parse_extension(schema->format, extension, layer, error)
                           : tcb_parse_arrow_format(schema->format, layer, error));
    restore_exported_type(schema, layer);
    if (schema->dictionary)
        return parse_positions(schema->format, TCB_LAYER_DICTIONARY, layer, error);
    if (layer->kind == TCB_LAYER_STRUCT && schema->n_children < 1)
        return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold a struct without members; drop it");
    if (layer->kind < TCB_LAYER_DICTIONARY || layer->kind == TCB_LAYER_STRUCT)
        return TCB_OK;
    if (schema->n_children != (int64_t)layer->child + 1)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "its field has the wrong number of children");
    if (layer->kind == TCB_LAYER_RUNS)
        return parse_positions(schema->children[0]->format, TCB_LAYER_RUNS, layer, error);
    return TCB_OK;
}

/* The way from a field of the batch down to some values. */
typedef struct field_walk {
    size_t source;
    tcb_arena *arena;
    tcb_buffer *columns;
    tcb_layer layers[TCB_MAX_LAYERS];
} field_walk;

/* What the layers above have made of the column so far. */
typedef struct field_so_far {
    tcb_field field;
    size_t depth;
    bool large_list;
} field_so_far;

static tcb_status join_texts(tcb_arena *arena, const char *left, const char *middle,
                             const char *right, const char **joined, tcb_error *error)
{
    size_t size = strlen(left) + strlen(middle) + strlen(right) + 1;
    char *text;
    TCB_TRY(tcb_arena_allocate(arena, size, &text, error));
    (void)snprintf(text, size, "%s%s%s", left, middle, right);
    *joined = text;
    return TCB_OK;
}

/* The part of the origin that describes the values. Views are left out as dictionaries are: they
 * are an encoding, and one that not every consumer can work on. */
static tcb_format_text origin_of_values(const char *format, const tcb_layer *layer)
{
    tcb_format_text origin = {""};
    if (layer->kind == TCB_LAYER_VIEWS || layer->type.element == TCB_BOOL ||
        (tcb_logical_is_time(layer->type.logical) && !layer->ticks_per_unit))
        return origin;
    /* polars 1.44 takes a narrower decimal in a stream for a decimal128, and gives wrong values. */
    if (layer->kind == TCB_LAYER_DECIMAL && layer->width <= sizeof(int64_t))
        return origin;
    int size = layer->type.logical == TCB_DATETIME_UTC ? (int)strlen("tsu:") : (int)strlen(format);
    (void)snprintf(origin.text, sizeof origin.text, "%.*s", size, format);
    if (strcmp(origin.text, tcb_default_arrow_format(layer->type).text) == 0)
        origin.text[0] = '\0';
    return origin;
}

static tcb_status add_imported_column(field_walk *walk, field_so_far above, const char *format,
                                      tcb_error *error)
{
    const tcb_layer *last = &walk->layers[above.depth];
    tcb_type shape = above.field.type;
    if (shape.array && last->type.logical == TCB_BYTES)
        return TCB_FAIL(error, TCB_ERR_TYPE,
                        "TCB cannot hold a list of binary values; cast them to strings");
    tcb_import_column column = {
        .field = above.field, .exported_tag = above.field.tag, .source = walk->source};
    tcb_type *type = &column.field.type;
    *type = last->type;
    type->array = shape.array;
    type->fixed_length = shape.fixed_length;
    type->nullable = shape.nullable || (!shape.array && last->kind == TCB_LAYER_NULL);
    type->element_nullable =
        shape.element_nullable || (shape.array && last->kind == TCB_LAYER_NULL);

    tcb_format_text origin = origin_of_values(format, last);
    if (above.large_list || *origin.text)
        TCB_TRY(join_texts(walk->arena, above.large_list ? TCB_ORIGIN_LARGE_LIST : "", origin.text,
                           "", &type->origin, error));
    tcb_layer *layers;
    TCB_TRY(tcb_arena_allocate(walk->arena, (above.depth + 1) * sizeof *layers, &layers, error));
    column.layers = memcpy(layers, walk->layers, (above.depth + 1) * sizeof *layers);
    if (walk->columns->size / sizeof column >= TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the columns pass the limit of %d",
                        TCB_MAX_DESCRIPTORS);
    return tcb_buffer_append(walk->columns, &column, sizeof column, error);
}

/* A null in this field makes the row absent or, within a list, the element. */
static void allow_nulls_of(const struct ArrowSchema *schema, tcb_type *type)
{
    if (schema->flags & ARROW_FLAG_NULLABLE)
        *(type->array ? &type->element_nullable : &type->nullable) = true;
}

static tcb_status walk_field(field_walk *walk, const struct ArrowSchema *schema, field_so_far above,
                             tcb_error *error);

/* NOLINTBEGIN(misc-no-recursion): the depth is at most TCB_MAX_LAYERS. */
static tcb_status walk_members(field_walk *walk, const struct ArrowSchema *schema,
                               field_so_far above, tcb_error *error)
{
    for (size_t i = 0; i < (size_t)schema->n_children; i++) {
        const struct ArrowSchema *member = schema->children[i];
        field_so_far below = above;
        walk->layers[above.depth - 1].child = i;
        below.field.tag = 0;
        allow_nulls_of(member, &below.field.type);
        TCB_TRY(join_texts(walk->arena, above.field.name ? above.field.name : "", ".",
                           member->name ? member->name : "", &below.field.name, error));
        tcb_status status = walk_field(walk, member, below, error);
        if (status < 0) {
            tcb_error_blame(error, (int32_t)walk->source + 1, below.field.name);
            return status;
        }
    }
    return TCB_OK;
}

static tcb_status walk_field(field_walk *walk, const struct ArrowSchema *schema, field_so_far above,
                             tcb_error *error)
{
    if (above.depth == TCB_MAX_LAYERS)
        return TCB_FAIL(error, TCB_ERR_TYPE, "its Arrow types are nested too deeply");
    tcb_layer *layer = &walk->layers[above.depth];
    TCB_TRY(parse_layer(schema, layer, error));
    if (layer->kind < TCB_LAYER_DICTIONARY)
        return add_imported_column(walk, above, schema->format, error);
    above.depth++;
    if (layer->kind == TCB_LAYER_STRUCT)
        return walk_members(walk, schema, above, error);
    schema = schema->dictionary ? schema->dictionary : schema->children[layer->child];
    if (layer->kind >= TCB_LAYER_LIST) {
        tcb_type *type = &above.field.type;
        if (type->array)
            return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold a list of lists; flatten it");
        type->array = true;
        type->fixed_length = layer->kind == TCB_LAYER_FIXED_LIST ? layer->width : 0;
        above.large_list = layer->kind == TCB_LAYER_LIST && layer->width == sizeof(int64_t);
        allow_nulls_of(schema, type);
    }
    return walk_field(walk, schema, above, error);
}
/* NOLINTEND(misc-no-recursion) */

tcb_status tcb_import_field(const struct ArrowSchema *schema, size_t source, tcb_arena *arena,
                            tcb_buffer *columns, tcb_error *error)
{
    int32_t tag = tcb_parse_arrow_number(tcb_metadata_find(schema->metadata, TCB_METADATA_TAG));
    field_walk walk = {.source = source, .arena = arena, .columns = columns};
    field_so_far top = {.field = {.name = schema->name && *schema->name ? schema->name : NULL,
                                  .tag = TCB_MAX(tag, 0)}};
    allow_nulls_of(schema, &top.field.type);
    return walk_field(&walk, schema, top, error);
}

static bool is_plain_integer(tcb_type type)
{
    return type.logical == TCB_PLAIN &&
           (type.element == TCB_ENUM || type.element == TCB_INT || type.element == TCB_BIGINT);
}

/* Any other difference is left for the writer to refuse. */
static void conform_column(tcb_import_column *column, const tcb_column *model)
{
    tcb_type *type = &column->field.type;
    tcb_type wanted = tcb_column_type(model);
    column->field.tag = tcb_column_tag(model);
    type->nullable = wanted.nullable;
    type->element_nullable = type->array && wanted.element_nullable;
    if (type->logical == TCB_DECIMAL && type->scale == wanted.scale && wanted.precision &&
        type->precision != wanted.precision) {
        type->precision = wanted.precision;
        type->origin = NULL;
    }
    if (type->element == wanted.element || !is_plain_integer(*type) || !is_plain_integer(wanted))
        return;
    tcb_layer *last = column->layers;
    while (last->kind >= TCB_LAYER_DICTIONARY)
        last++;
    last->type.element = type->element = wanted.element;
    type->origin = NULL;
}

tcb_status tcb_import_conform(tcb_import_column *columns, size_t count, const tcb_table *model,
                              tcb_error *error)
{
    for (size_t i = 0; i < tcb_column_count(model); i++) {
        const tcb_column *wanted = tcb_column_at(model, i);
        size_t at = i;
        while (at < count && strcmp(columns[at].field.name ? columns[at].field.name : "",
                                    tcb_column_name(wanted)) != 0)
            at++;
        if (at >= count)
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "the Arrow source lacks the column \"%s\"",
                            tcb_column_name(wanted));
        tcb_import_column found = columns[at];
        columns[at] = columns[i];
        conform_column(&found, wanted);
        columns[i] = found;
    }
    if (count == tcb_column_count(model))
        return TCB_OK;
    const char *extra = columns[tcb_column_count(model)].field.name;
    return TCB_FAIL(error, TCB_ERR_SCHEMA, "the table has no column \"%s\" to append to",
                    extra ? extra : "");
}
