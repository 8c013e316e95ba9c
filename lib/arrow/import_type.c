/* Arrow fields as TCB types. */
#include "arrow/import.h"
#include "arrow/metadata.h"

#define TICKS_PER_MILLISECOND (TCB_TICKS_PER_SECOND / 1000)
#define TICKS_PER_MICROSECOND (TCB_TICKS_PER_SECOND / 1000000)
#define ARROW_INTEGER(bytes, to, no_sign)                                                          \
    {                                                                                              \
        .kind = TCB_LAYER_INTEGER, .width = (bytes), .element = (to), .is_unsigned = (no_sign)     \
    }
#define ARROW_TIME(bytes, meaning, ticks)                                                          \
    {                                                                                              \
        .kind = TCB_LAYER_INTEGER, .width = (bytes), .element = TCB_BIGINT, .logical = (meaning),  \
        .ticks_per_unit = (ticks)                                                                  \
    }

/* A format that ends in a colon takes a parameter. */
static const struct {
    const char *format;
    tcb_layer layer;
} known_formats[] = {
    {"n", {.kind = TCB_LAYER_NULL, .element = TCB_STRING}},
    {"b", {.kind = TCB_LAYER_BITS, .element = TCB_BOOL}},
    {"c", ARROW_INTEGER(1, TCB_INT, false)},
    {"C", ARROW_INTEGER(1, TCB_INT, true)},
    {"s", ARROW_INTEGER(2, TCB_INT, false)},
    {"S", ARROW_INTEGER(2, TCB_INT, true)},
    {"i", ARROW_INTEGER(4, TCB_INT, false)},
    {"I", ARROW_INTEGER(4, TCB_BIGINT, true)},
    {"l", ARROW_INTEGER(8, TCB_BIGINT, false)},
    {"L", ARROW_INTEGER(8, TCB_BIGINT, true)},
    {"e", {.kind = TCB_LAYER_HALF, .width = 2, .element = TCB_FLOAT}},
    {"f", {.kind = TCB_LAYER_PLAIN, .width = 4, .element = TCB_FLOAT}},
    {"g", {.kind = TCB_LAYER_PLAIN, .width = 8, .element = TCB_DOUBLE}},
    {"u", {.kind = TCB_LAYER_UTF8, .width = 4, .element = TCB_STRING}},
    {"U", {.kind = TCB_LAYER_UTF8, .width = 8, .element = TCB_STRING}},
    {"vu", {.kind = TCB_LAYER_VIEWS, .width = sizeof(tcb_arrow_view), .element = TCB_STRING}},
    {"tdD", ARROW_TIME(4, TCB_DATETIME, 86400 * TCB_TICKS_PER_SECOND)},
    {"tdm", ARROW_TIME(8, TCB_DATETIME, TICKS_PER_MILLISECOND)},
    {"tss:", ARROW_TIME(8, TCB_DATETIME, TCB_TICKS_PER_SECOND)},
    {"tsm:", ARROW_TIME(8, TCB_DATETIME, TICKS_PER_MILLISECOND)},
    {"tsu:", ARROW_TIME(8, TCB_DATETIME, TICKS_PER_MICROSECOND)},
    {"tsn:", ARROW_TIME(8, TCB_DATETIME, TCB_NANOSECOND_UNIT)},
    {"tDs", ARROW_TIME(8, TCB_TIMESPAN, TCB_TICKS_PER_SECOND)},
    {"tDm", ARROW_TIME(8, TCB_TIMESPAN, TICKS_PER_MILLISECOND)},
    {"tDu", ARROW_TIME(8, TCB_TIMESPAN, TICKS_PER_MICROSECOND)},
    {"tDn", ARROW_TIME(8, TCB_TIMESPAN, TCB_NANOSECOND_UNIT)},
    {"+r", {.kind = TCB_LAYER_RUNS}},
    {"+l", {.kind = TCB_LAYER_LIST, .width = 4}},
    {"+L", {.kind = TCB_LAYER_LIST, .width = 8}},
    {"+vl", {.kind = TCB_LAYER_LIST_VIEW, .width = 4}},
    {"+vL", {.kind = TCB_LAYER_LIST_VIEW, .width = 8}},
    {"+w:", {.kind = TCB_LAYER_FIXED_LIST}},
};

static tcb_status refuse_format(const char *format, tcb_error *error)
{
    static const struct {
        const char *prefix, *name, *advice;
    } refused[] = {
        {"z", "binary", "cast it to a string"},
        {"Z", "large binary", "cast it to a string"},
        {"vz", "binary view", "cast it to a string"},
        {"w:", "fixed-size binary", "cast it to a string or a uuid"},
        {"d:", "decimal", "cast it to an integer, a double or a string"},
        {"tt", "time of day", "cast it to a string, or make it a duration"},
        {"ti", "interval", "make it a duration"},
        {"+s", "struct", "make a column of each member"},
        {"+m", "map", "make a list of the keys and a list of the values"},
        {"+u", "union", "make a column of each member"},
    };
    for (size_t i = 0; i < TCB_COUNT_OF(refused); i++)
        if (strncmp(format, refused[i].prefix, strlen(refused[i].prefix)) == 0)
            return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold the Arrow type %s; %s",
                            refused[i].name, refused[i].advice);
    return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold the Arrow format \"%s\"", format);
}

/* A decimal number up to INT32_MAX, or -1. */
static int32_t parse_arrow_number(tcb_string text)
{
    int64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        number = number * 10 + (text.data[i] - '0');
        if (text.data[i] < '0' || text.data[i] > '9' || number > INT32_MAX)
            return -1;
    }
    return text.size ? (int32_t)number : -1;
}

static tcb_status parse_format(const char *format, tcb_layer *layer, tcb_error *error)
{
    size_t stem = strcspn(format, ":");
    stem += format[stem] == ':';
    tcb_string parameter = {format + stem, strlen(format + stem)};
    for (size_t i = 0; i < TCB_COUNT_OF(known_formats); i++) {
        if (!tcb_metadata_is((tcb_string){format, stem}, known_formats[i].format))
            continue;
        *layer = known_formats[i].layer;
        if (layer->logical == TCB_DATETIME && parameter.size)
            layer->logical = TCB_DATETIME_UTC;
        if (layer->kind != TCB_LAYER_FIXED_LIST)
            return TCB_OK;
        layer->width = (uint32_t)parse_arrow_number(parameter);
        if (layer->width <= INT32_MAX)
            return TCB_OK;
    }
    return refuse_format(format, error);
}

/* Storing only the storage of an unknown extension would drop what its values mean. */
static tcb_status parse_extension(const char *format, tcb_string name, tcb_layer *layer,
                                  tcb_error *error)
{
    if (tcb_metadata_is(name, "arrow.json"))
        return parse_format(format, layer, error);
    if (tcb_metadata_is(name, "arrow.uuid") && strcmp(format, "w:16") == 0)
        *layer = (tcb_layer){.kind = TCB_LAYER_UUID, .width = 16, .element = TCB_UUID};
    else if (tcb_metadata_is(name, "arrow.bool8") && strcmp(format, "c") == 0)
        *layer = (tcb_layer)ARROW_INTEGER(1, TCB_BOOL, false);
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
        layer->element = TCB_ENUM;
    if (strcmp(schema->format, "l") != 0)
        return;
    for (tcb_logical logical = TCB_DATETIME; logical <= TCB_TIMESPAN; logical++) {
        tcb_type type = {.element = TCB_BIGINT, .logical = logical};
        if (tcb_metadata_is(name, tcb_type_name(type).text))
            layer->logical = logical;
    }
}

static tcb_status parse_positions(const char *format, tcb_layer_kind kind, tcb_layer *layer,
                                  tcb_error *error)
{
    TCB_TRY(parse_format(format, layer, error));
    if (layer->kind != TCB_LAYER_INTEGER)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "its indexes or run ends are not integers");
    layer->kind = kind;
    return TCB_OK;
}

/* `*next` is the field of the next layer, or NULL. */
static tcb_status parse_layer(const struct ArrowSchema *schema, tcb_layer *layer,
                              const struct ArrowSchema **next, tcb_error *error)
{
    tcb_string extension = tcb_metadata_find(schema->metadata, TCB_METADATA_EXTENSION);
    TCB_TRY(extension.data ? parse_extension(schema->format, extension, layer, error)
                           : parse_format(schema->format, layer, error));
    restore_exported_type(schema, layer);
    *next = schema->dictionary;
    if (schema->dictionary)
        return parse_positions(schema->format, TCB_LAYER_DICTIONARY, layer, error);
    if (layer->kind < TCB_LAYER_DICTIONARY)
        return TCB_OK;
    if (schema->n_children != (layer->kind == TCB_LAYER_RUNS ? 2 : 1))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "its field has the wrong number of children");
    *next = schema->children[schema->n_children - 1];
    if (layer->kind == TCB_LAYER_RUNS)
        return parse_positions(schema->children[0]->format, TCB_LAYER_RUNS, layer, error);
    return TCB_OK;
}

static bool field_is_nullable(const struct ArrowSchema *schema)
{
    return (schema->flags & ARROW_FLAG_NULLABLE) || strcmp(schema->format, "n") == 0;
}

tcb_status tcb_import_field(const struct ArrowSchema *schema, tcb_import_column *column,
                            tcb_error *error)
{
    int32_t tag = parse_arrow_number(tcb_metadata_find(schema->metadata, TCB_METADATA_TAG));
    column->field = (tcb_field){.name = schema->name && *schema->name ? schema->name : NULL,
                                .tag = TCB_MAX(tag, 0),
                                .type = {.nullable = field_is_nullable(schema)}};
    tcb_type *type = &column->field.type;
    for (tcb_layer *layer = column->layers; layer < column->layers + TCB_MAX_LAYERS; layer++) {
        TCB_TRY(parse_layer(schema, layer, &schema, error));
        if (!schema) {
            type->element = layer->element;
            type->logical = layer->logical;
            return TCB_OK;
        }
        if (layer->kind < TCB_LAYER_LIST)
            continue;
        if (type->array)
            return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold a list of lists; flatten it");
        type->array = true;
        type->element_nullable = field_is_nullable(schema);
        type->fixed_length = layer->kind == TCB_LAYER_FIXED_LIST ? layer->width : 0;
    }
    return TCB_FAIL(error, TCB_ERR_TYPE, "its Arrow encodings are nested too deeply");
}
