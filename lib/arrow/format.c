#include "arrow/format.h"

#include <stdio.h>
#include <string.h>

#include "arrow/layout.h"
#include "arrow/metadata.h"
#include "tcbmap/arrow.h"

enum { MOST_DECIMAL128_DIGITS = 38 };

/* clang-format off */
#define ARROW_VALUES(layer_kind, bytes, stored, meaning) \
    .kind = (layer_kind), .width = (bytes), .type = {.element = (stored), .logical = (meaning)}
#define ARROW_INTEGER(bytes, stored) ARROW_VALUES(TCB_LAYER_INTEGER, bytes, stored, TCB_PLAIN)
#define ARROW_TIME(bytes, meaning, ticks) \
    ARROW_VALUES(TCB_LAYER_INTEGER, bytes, TCB_BIGINT, meaning), .ticks_per_unit = (ticks)
/* clang-format on */

/* A format that ends in a colon takes a parameter. The first that gives a type is its default. */
static const struct {
    const char *format;
    tcb_layer layer;
} known_formats[] = {
    {"b", {ARROW_VALUES(TCB_LAYER_BITS, 0, TCB_BOOL, TCB_PLAIN)}},
    {"i", {ARROW_INTEGER(4, TCB_INT)}},
    {"c", {ARROW_INTEGER(1, TCB_INT)}},
    {"C", {ARROW_INTEGER(1, TCB_INT), .is_unsigned = true}},
    {"s", {ARROW_INTEGER(2, TCB_INT)}},
    {"S", {ARROW_INTEGER(2, TCB_INT), .is_unsigned = true}},
    {"l", {ARROW_INTEGER(8, TCB_BIGINT)}},
    {"I", {ARROW_INTEGER(4, TCB_BIGINT), .is_unsigned = true}},
    {"L", {ARROW_VALUES(TCB_LAYER_INTEGER, 8, TCB_BIGINT, TCB_UINT64), .is_unsigned = true}},
    {"f", {ARROW_VALUES(TCB_LAYER_REAL, 4, TCB_FLOAT, TCB_PLAIN)}},
    {"e", {ARROW_VALUES(TCB_LAYER_HALF, 2, TCB_FLOAT, TCB_PLAIN)}},
    {"g", {ARROW_VALUES(TCB_LAYER_REAL, 8, TCB_DOUBLE, TCB_PLAIN)}},
    {"d:", {ARROW_VALUES(TCB_LAYER_DECIMAL, 16, TCB_BIGINT, TCB_DECIMAL)}},
    {"u", {ARROW_VALUES(TCB_LAYER_OFFSETS, 4, TCB_STRING, TCB_PLAIN)}},
    {"U", {ARROW_VALUES(TCB_LAYER_OFFSETS, 8, TCB_STRING, TCB_PLAIN)}},
    {"vu", {ARROW_VALUES(TCB_LAYER_VIEWS, sizeof(tcb_arrow_view), TCB_STRING, TCB_PLAIN)}},
    {"n", {ARROW_VALUES(TCB_LAYER_NULL, 0, TCB_STRING, TCB_PLAIN)}},
    {"z", {ARROW_VALUES(TCB_LAYER_OFFSETS, 4, TCB_STRING, TCB_BYTES)}},
    {"Z", {ARROW_VALUES(TCB_LAYER_OFFSETS, 8, TCB_STRING, TCB_BYTES)}},
    {"vz", {ARROW_VALUES(TCB_LAYER_VIEWS, sizeof(tcb_arrow_view), TCB_STRING, TCB_BYTES)}},
    {"w:", {ARROW_VALUES(TCB_LAYER_FIXED_BYTES, 0, TCB_STRING, TCB_BYTES)}},
    {"tdD", {ARROW_TIME(4, TCB_DATE, TCB_TICKS_PER_DAY)}},
    {"tdm", {ARROW_TIME(8, TCB_DATE, TCB_MILLISECOND_UNIT)}},
    {"tsu:", {ARROW_TIME(8, TCB_DATETIME, TCB_MICROSECOND_UNIT)}},
    {"tss:", {ARROW_TIME(8, TCB_DATETIME, TCB_TICKS_PER_SECOND)}},
    {"tsm:", {ARROW_TIME(8, TCB_DATETIME, TCB_MILLISECOND_UNIT)}},
    {"tsn:", {ARROW_TIME(8, TCB_DATETIME, TCB_NANOSECOND_UNIT)}},
    {"tDu", {ARROW_TIME(8, TCB_TIMESPAN, TCB_MICROSECOND_UNIT)}},
    {"tDs", {ARROW_TIME(8, TCB_TIMESPAN, TCB_TICKS_PER_SECOND)}},
    {"tDm", {ARROW_TIME(8, TCB_TIMESPAN, TCB_MILLISECOND_UNIT)}},
    {"tDn", {ARROW_TIME(8, TCB_TIMESPAN, TCB_NANOSECOND_UNIT)}},
    {"tts", {ARROW_TIME(4, TCB_TIMESPAN, TCB_TICKS_PER_SECOND)}},
    {"ttm", {ARROW_TIME(4, TCB_TIMESPAN, TCB_MILLISECOND_UNIT)}},
    {"ttu", {ARROW_TIME(8, TCB_TIMESPAN, TCB_MICROSECOND_UNIT)}},
    {"ttn", {ARROW_TIME(8, TCB_TIMESPAN, TCB_NANOSECOND_UNIT)}},
    {"+r", {.kind = TCB_LAYER_RUNS, .child = 1}},
    {"+s", {.kind = TCB_LAYER_STRUCT}},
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
        {"d:", "decimal with a scale below 0 or above its precision", "cast it to another scale"},
        {"ti", "interval", "make it a duration"},
        {"+m", "map", "cast it to a list of structs"},
        {"+u", "union", "make a column of each member"},
    };
    for (size_t i = 0; i < TCB_COUNT_OF(refused); i++)
        if (strncmp(format, refused[i].prefix, strlen(refused[i].prefix)) == 0)
            return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold the Arrow type %s; %s",
                            refused[i].name, refused[i].advice);
    return TCB_FAIL(error, TCB_ERR_TYPE, "TCB cannot hold the Arrow format \"%s\"", format);
}

int32_t tcb_parse_arrow_number(tcb_string text)
{
    int64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        number = number * 10 + (text.data[i] - '0');
        if (text.data[i] < '0' || text.data[i] > '9' || number > INT32_MAX)
            return -1;
    }
    return text.size ? (int32_t)number : -1;
}

/* Takes a number, and the comma after it. */
static int32_t take_format_number(const char **parameters)
{
    tcb_string digits = {*parameters, strcspn(*parameters, ",")};
    *parameters += digits.size + (digits.data[digits.size] == ',');
    return tcb_parse_arrow_number(digits);
}

/* PRECISION,SCALE[,BITS] */
static bool parse_decimal_parameters(const char *parameters, tcb_layer *layer)
{
    int32_t precision = take_format_number(&parameters);
    int32_t scale = take_format_number(&parameters);
    int32_t bits = *parameters ? take_format_number(&parameters) : 128;
    layer->type.precision = (uint8_t)precision;
    layer->type.scale = (uint8_t)scale;
    layer->width = (uint32_t)bits / 8;
    return precision >= 1 && precision <= TCB_MAX_PRECISION && scale >= 0 && scale <= precision &&
           (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

static bool parse_format_parameters(const char *parameters, tcb_layer *layer)
{
    if (layer->kind == TCB_LAYER_DECIMAL)
        return parse_decimal_parameters(parameters, layer);
    if (layer->kind == TCB_LAYER_FIXED_LIST || layer->kind == TCB_LAYER_FIXED_BYTES) {
        layer->width = (uint32_t)take_format_number(&parameters);
        return layer->width <= INT32_MAX;
    }
    if (*parameters) {
        layer->type.logical = TCB_DATETIME_UTC;
        layer->type.zone = strcmp(parameters, "UTC") == 0 ? NULL : parameters;
    }
    return true;
}

tcb_status tcb_parse_arrow_format(const char *format, tcb_layer *layer, tcb_error *error)
{
    size_t stem = strcspn(format, ":");
    stem += format[stem] == ':';
    for (size_t i = 0; i < TCB_COUNT_OF(known_formats); i++) {
        if (format[0] != known_formats[i].format[0] ||
            !tcb_metadata_is((tcb_string){format, stem}, known_formats[i].format))
            continue;
        *layer = known_formats[i].layer;
        if (parse_format_parameters(format + stem, layer))
            return TCB_OK;
    }
    return refuse_format(format, error);
}

tcb_format_text tcb_default_arrow_format(tcb_type type)
{
    tcb_format_text format = {"w:16"}; /* a uuid's, the one type that has no format of its own */
    if (type.logical == TCB_DECIMAL) {
        (void)snprintf(format.text, sizeof format.text, "d:%u,%u%s", type.precision, type.scale,
                       type.precision > MOST_DECIMAL128_DIGITS ? ",256" : "");
        return format;
    }
    tcb_element element = type.element == TCB_ENUM ? TCB_INT : type.element;
    tcb_logical logical = type.logical == TCB_DATETIME_UTC ? TCB_DATETIME : type.logical;
    for (size_t i = 0; i < TCB_COUNT_OF(known_formats); i++) {
        const tcb_type *known = &known_formats[i].layer.type;
        if (known->element == element && known->logical == logical) {
            memcpy(format.text, known_formats[i].format, strlen(known_formats[i].format) + 1);
            break;
        }
    }
    return format;
}

/* The exported copy of the header's inline function. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern inline bool tcb_ticks_to_microseconds(tcb_logical logical, int64_t ticks,
                                             int64_t *microseconds);
