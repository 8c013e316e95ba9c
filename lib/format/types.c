/* The facts about each element, C type and encoding. */
#include <inttypes.h>
#include <stdio.h>

#include "format/format.h"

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

bool tcb_block_allows(tcb_type type, unsigned encoding, uint32_t version)
{
    if (!type.array)
        return tcb_stream_allows(type.element, encoding, version);
    return encoding == TCB_RAW || (encoding == TCB_ARRAY && type.element != TCB_UUID &&
                                   version >= TCB_SINCE_SIGNED_HEADER);
}

const char *tcb_encoding_name(tcb_encoding encoding)
{
    static const char *const names[TCB_ENCODING_COUNT] = {
        "RAW",        "VARINT",         "DELTA", "RLE",   "DELTA_RLE", "DICT",         "DICT_RLE",
        "DICT_FRONT", "DICT_FRONT_RLE", "ARRAY", "WHOLE", "DICT_SEG",  "DICT_SEG_RLE", "BITPACK"};
    return names[encoding];
}

const char *tcb_element_name(tcb_element element, tcb_logical logical)
{
    switch (element == TCB_BIGINT ? logical : TCB_PLAIN) {
    case TCB_DATETIME: return "datetime";
    case TCB_DATETIME_UTC: return "datetime_utc";
    case TCB_TIMESPAN: return "timespan";
    default: return element_facts[known_element(element)].name;
    }
}

tcb_type_text tcb_type_name(tcb_type type)
{
    char shape[sizeof "?[4294967295]"] = "";
    /* A precision of 0 prints nothing for 0. */
    if (type.array)
        (void)snprintf(shape, sizeof shape, "%s[%.0" PRIu32 "]", type.element_nullable ? "?" : "",
                       type.fixed_length);
    tcb_type_text name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%s",
                   tcb_element_name(type.element, type.logical), shape, type.nullable ? "?" : "");
    return name;
}
