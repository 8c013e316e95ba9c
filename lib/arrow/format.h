/* Arrow's format strings, such as "tsn:UTC", as both directions see them.
 *
 * A field is a short chain of layers, such as list, dictionary and utf8, each of which points into
 * the next. The last one holds the values.
 *
 * A column's origin (tcb_type.origin) is the format of the values that it was written from, without
 * a zone, and after TCB_ORIGIN_LARGE_LIST if they were in a large list. A format that is the type's
 * default is left out. */
#ifndef TCB_ARROW_FORMAT_H
#define TCB_ARROW_FORMAT_H

#include "base/error.h"
#include "tcbmap/types.h"

#define TCB_ORIGIN_LARGE_LIST "+L"

typedef enum tcb_layer_kind {
    TCB_LAYER_NULL,
    TCB_LAYER_BITS,
    TCB_LAYER_INTEGER, /* times too */
    TCB_LAYER_DECIMAL,
    TCB_LAYER_HALF,
    TCB_LAYER_REAL,
    TCB_LAYER_UUID,
    TCB_LAYER_OFFSETS, /* strings or bytes, as are the next two */
    TCB_LAYER_VIEWS,
    TCB_LAYER_FIXED_BYTES,
    /* The rest have a next layer. */
    TCB_LAYER_DICTIONARY,
    TCB_LAYER_RUNS,
    TCB_LAYER_STRUCT,
    TCB_LAYER_LIST,
    TCB_LAYER_LIST_VIEW,
    TCB_LAYER_FIXED_LIST
} tcb_layer_kind;

/* Values of `ticks_per_unit`. A nanosecond is a hundredth of a tick, so it has a stand-in. */
#define TCB_NANOSECOND_UNIT INT64_C(-1)
#define TCB_MICROSECOND_UNIT (TCB_TICKS_PER_SECOND / 1000000)
#define TCB_MILLISECOND_UNIT (TCB_TICKS_PER_SECOND / 1000)

typedef struct tcb_layer {
    tcb_layer_kind kind;
    uint32_t width; /* bytes in a value, offset, index or run end; elements in a fixed list */
    tcb_type type;  /* that holds the values; its zone points into the format */
    bool is_unsigned;
    int64_t ticks_per_unit; /* 0 unless the integers are times in another unit than ticks */
    size_t child;           /* where the next layer is, unless in a dictionary */
} tcb_layer;

/* TCB_ERR_TYPE, with the type's name and some advice, if TCB cannot hold it. */
TCB_MUST_CHECK tcb_status tcb_parse_arrow_format(const char *format, tcb_layer *layer,
                                                 tcb_error *error);

/* A decimal number up to INT32_MAX, or -1. */
int32_t tcb_parse_arrow_number(tcb_string text);

typedef struct tcb_format_text {
    char text[sizeof "+Ld:255,255,4294967295"];
} tcb_format_text;

/* The format of a type's values when nothing asks for another, without a zone. */
tcb_format_text tcb_default_arrow_format(tcb_type type);

#endif
