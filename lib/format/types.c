/* The one description of each element, logical type and C type. */
#include "format/types.h"

#include <inttypes.h>
#include <stdio.h>

#include "kernels/kernels.h"

#define BIT(n) (1U << (n))
#define RUN_ENCODINGS (BIT(TCB_RAW) | BIT(TCB_RLE) | BIT(TCB_BITPACK))
#define INT_ENCODINGS (RUN_ENCODINGS | BIT(TCB_VARINT) | BIT(TCB_DELTA) | BIT(TCB_DELTA_RLE))
#define DICT_ENCODINGS (BIT(TCB_RAW) | BIT(TCB_DICT) | BIT(TCB_DICT_RLE))
#define TEXT_ENCODINGS                                                                             \
    (DICT_ENCODINGS | BIT(TCB_DICT_FRONT) | BIT(TCB_DICT_FRONT_RLE) | BIT(TCB_DICT_SEG) |          \
     BIT(TCB_DICT_SEG_RLE))

static const struct {
    const char *name;
    uint8_t raw_width;
    tcb_ctype ctype;
    unsigned promotions;
    unsigned encodings;
} element_facts[] = {
    [TCB_ENUM] = {"enum", 0, TCB_AS_I32, BIT(TCB_AS_I64), RUN_ENCODINGS},
    [TCB_BOOL] = {"bool", 1, TCB_AS_BOOL, 0, RUN_ENCODINGS},
    [TCB_INT] = {"int", 4, TCB_AS_I32, BIT(TCB_AS_I64) | BIT(TCB_AS_F64), INT_ENCODINGS},
    [TCB_BIGINT] = {"bigint", 8, TCB_AS_I64, 0, DICT_ENCODINGS | BIT(TCB_BITPACK)},
    [TCB_FLOAT] = {"float", 4, TCB_AS_F32, BIT(TCB_AS_F64), DICT_ENCODINGS | BIT(TCB_WHOLE)},
    [TCB_DOUBLE] = {"double", 8, TCB_AS_F64, 0, DICT_ENCODINGS | BIT(TCB_WHOLE)},
    [TCB_STRING] = {"string", 0, TCB_AS_STRING, 0, TEXT_ENCODINGS},
    [TCB_UUID] = {"uuid", 16, TCB_AS_UUID, 0, BIT(TCB_RAW)},
    [TCB_UNKNOWN] = {"unknown", 0, TCB_AS_I32, 0, 0},
};

static const struct {
    const char *name;
    tcb_element element;
    bool is_time;
} logical_facts[TCB_LOGICAL_COUNT] = {
    [TCB_PLAIN] = {NULL, TCB_UNKNOWN, false},
    [TCB_DATETIME] = {"datetime", TCB_BIGINT, true},
    [TCB_DATETIME_UTC] = {"datetime_utc", TCB_BIGINT, true},
    [TCB_TIMESPAN] = {"timespan", TCB_BIGINT, true},
    [TCB_DATE] = {"date", TCB_BIGINT, true},
    [TCB_DECIMAL] = {"decimal", TCB_BIGINT, false},
    [TCB_UINT64] = {"uint64", TCB_BIGINT, false},
    [TCB_BYTES] = {"bytes", TCB_STRING, false},
};

static const struct {
    const char *name;
    uint8_t size;
} ctype_facts[] = {
    [TCB_AS_BOOL] = {"bool", sizeof(bool)},     [TCB_AS_I32] = {"int32", sizeof(int32_t)},
    [TCB_AS_I64] = {"int64", sizeof(int64_t)},  [TCB_AS_F32] = {"float", sizeof(float)},
    [TCB_AS_F64] = {"double", sizeof(double)},  [TCB_AS_STRING] = {"string", sizeof(tcb_string)},
    [TCB_AS_UUID] = {"uuid", sizeof(tcb_uuid)},
};

_Static_assert(sizeof(bool) == 1, "bools are decoded as bytes");

/* Callers may pass any number for an enumeration. */
static tcb_element known_element(tcb_element element)
{
    return (unsigned)element < TCB_UNKNOWN ? element : TCB_UNKNOWN;
}

static bool is_ctype(tcb_ctype ctype)
{
    return (unsigned)ctype < TCB_COUNT_OF(ctype_facts);
}

tcb_ctype tcb_element_ctype(tcb_element element)
{
    return element_facts[known_element(element)].ctype;
}

size_t tcb_raw_width(tcb_element element)
{
    return element_facts[known_element(element)].raw_width;
}

size_t tcb_ctype_size(tcb_ctype ctype)
{
    return is_ctype(ctype) ? ctype_facts[ctype].size : 0;
}

const char *tcb_ctype_name(tcb_ctype ctype)
{
    return is_ctype(ctype) ? ctype_facts[ctype].name : "an unknown type";
}

bool tcb_reads_as(tcb_element element, tcb_ctype ctype)
{
    return known_element(element) != TCB_UNKNOWN && is_ctype(ctype) &&
           (element_facts[element].ctype == ctype ||
            element_facts[element].promotions & BIT(ctype));
}

bool tcb_stream_allows(tcb_element element, unsigned encoding, uint32_t version)
{
    unsigned defined = version >= TCB_SINCE_SIGNED_HEADER ? TCB_ENCODING_COUNT : TCB_ARRAY;
    return encoding < defined && element_facts[known_element(element)].encodings & BIT(encoding);
}

const char *tcb_encoding_name(tcb_encoding encoding)
{
    static const char *const names[TCB_ENCODING_COUNT] = {
        "RAW",        "VARINT",         "DELTA", "RLE",   "DELTA_RLE", "DICT",         "DICT_RLE",
        "DICT_FRONT", "DICT_FRONT_RLE", "ARRAY", "WHOLE", "DICT_SEG",  "DICT_SEG_RLE", "BITPACK"};
    return names[encoding];
}

static bool refines(tcb_logical logical, tcb_element element)
{
    return logical != TCB_PLAIN && (unsigned)logical < TCB_LOGICAL_COUNT &&
           logical_facts[logical].element == element;
}

const char *tcb_element_name(tcb_element element, tcb_logical logical)
{
    return refines(logical, element) ? logical_facts[logical].name
                                     : element_facts[known_element(element)].name;
}

bool tcb_logical_is_time(tcb_logical logical)
{
    return (unsigned)logical < TCB_LOGICAL_COUNT && logical_facts[logical].is_time;
}

bool tcb_named_type(size_t number, tcb_type *type)
{
    size_t logical = number < TCB_UNKNOWN ? TCB_PLAIN : number - TCB_UNKNOWN + 1;
    if (logical >= TCB_LOGICAL_COUNT)
        return false;
    *type = (tcb_type){.element = logical ? logical_facts[logical].element : (tcb_element)number,
                       .logical = (tcb_logical)logical};
    return true;
}

tcb_type_text tcb_type_name(tcb_type type)
{
    tcb_type declared = tcb_declared_type(type);
    char digits[sizeof "(255,255)"] = "";
    if (declared.logical == TCB_DECIMAL)
        (void)snprintf(digits, sizeof digits, "(%d,%d)", declared.precision, declared.scale);
    char shape[sizeof "?[4294967295]"] = "";
    /* A precision of 0 prints nothing for 0. */
    if (declared.array)
        (void)snprintf(shape, sizeof shape, "%s[%.0" PRIu32 "]",
                       declared.element_nullable ? "?" : "", declared.fixed_length);
    tcb_type_text name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%s%s",
                   tcb_element_name(declared.element, declared.logical), digits, shape,
                   declared.nullable ? "?" : "");
    return name;
}

static bool is_text_or_null(const char *text)
{
    return !text || tcb_kernels()->is_utf8((const uint8_t *)text, strlen(text));
}

const char *tcb_type_fault(tcb_type type)
{
    if ((unsigned)type.element >= TCB_UNKNOWN ||
        (type.logical != TCB_PLAIN && !refines(type.logical, type.element)) ||
        (!type.array && (type.element_nullable || type.fixed_length)) ||
        type.fixed_length > TCB_MAX_ROWS)
        return "the type is not one that a column can have";
    if (type.logical == TCB_BYTES && type.array)
        return "there are no arrays of bytes";
    if (type.logical != TCB_DECIMAL && (type.precision || type.scale))
        return "only a decimal has a precision and a scale";
    if (type.logical == TCB_DECIMAL &&
        (!type.precision || type.precision > TCB_MAX_PRECISION || type.scale > type.precision))
        return "a decimal is decimal(P,S), with P from 1 to 76 and S from 0 to P";
    if (type.zone && type.logical != TCB_DATETIME_UTC)
        return "only a datetime_utc has a zone";
    if (!is_text_or_null(type.zone) || !is_text_or_null(type.origin))
        return "a type's zone and origin must be UTF-8";
    return NULL;
}

/* The greatest magnitude that a decimal's precision allows. */
static uint64_t greatest_decimal(unsigned precision)
{
    uint64_t power = 1;
    while (precision--)
        power = tcb_size_mul(power, 10);
    return power - 1;
}

tcb_status tcb_check_values(tcb_type type, const void *values, const uint8_t *presence,
                            size_t first, size_t count, size_t *bad, tcb_error *error)
{
    if (type.logical != TCB_DATE && type.logical != TCB_DECIMAL)
        return TCB_OK;
    uint64_t greatest = greatest_decimal(type.precision);
    for (size_t i = first; i < first + count; i++) {
        int64_t value = ((const int64_t *)values)[i];
        uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
        bool fits =
            type.logical == TCB_DATE ? value % TCB_TICKS_PER_DAY == 0 : magnitude <= greatest;
        if (fits || !tcb_bit(presence, i))
            continue;
        *bad = i;
        if (type.logical == TCB_DATE)
            return TCB_FAIL(error, TCB_ERR_RANGE, "a date's ticks, %" PRId64 ", are not a midnight",
                            value);
        return TCB_FAIL(error, TCB_ERR_RANGE, "the scaled value %" PRId64 " does not fit %s", value,
                        tcb_type_name(type).text);
    }
    return TCB_OK;
}
