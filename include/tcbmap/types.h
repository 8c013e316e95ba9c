/* The types of columns, and the C types that their values are read and written as. */
#ifndef TCBMAP_TYPES_H
#define TCBMAP_TYPES_H

#include "status.h"

TCB_BEGIN_DECLS

typedef struct tcb_table tcb_table;
typedef struct tcb_column tcb_column;
typedef struct tcb_schema tcb_schema;
typedef struct tcb_crypto tcb_crypto; /* see <tcbmap/crypto.h> */

#define TCB_MAX_ROWS 2147483647 /* also the most elements in a column and bytes in a block */
#define TCB_MAX_DESCRIPTORS 131072
#define TCB_MAX_KEY_COLUMNS 16
#define TCB_KEY_SIZE 32

/* UTF-8 (but see TCB_BYTES), not terminated; it may hold NUL. The library never hands out a NULL
 * `data`. */
typedef struct tcb_string {
    const char *data;
    size_t size;
} tcb_string;

/* The bytes as stored, which is a Windows GUID's order: the first three groups (4, 2 and 2
 * bytes) are reversed from the order of the text. */
typedef struct tcb_uuid {
    uint8_t bytes[16];
} tcb_uuid;

/* Turns stored order into text order, and back. */
TCB_API_INLINE tcb_uuid tcb_uuid_swap(tcb_uuid uuid)
{
    const uint8_t *b = uuid.bytes;
    tcb_uuid swapped = {{b[3], b[2], b[1], b[0], b[5], b[4], b[7], b[6], b[8], b[9], b[10], b[11],
                         b[12], b[13], b[14], b[15]}};
    return swapped;
}

typedef enum tcb_element {
    TCB_ENUM,
    TCB_BOOL,
    TCB_INT,
    TCB_BIGINT,
    TCB_FLOAT,
    TCB_DOUBLE,
    TCB_STRING,
    TCB_UUID,
    TCB_UNKNOWN /* from a later format: the column is listed, and reading it is an error */
} tcb_element;

/* What a column's values mean. They are read and appended as the element's C type: TCB_BYTES
 * goes with TCB_STRING, and the others with TCB_BIGINT. A tick is 100 ns. */
typedef enum tcb_logical {
    TCB_PLAIN,
    TCB_DATETIME,     /* ticks since 0001-01-01T00:00:00, in no stated zone */
    TCB_DATETIME_UTC, /* the same in UTC */
    TCB_TIMESPAN,     /* ticks */
    TCB_DATE,         /* a datetime at midnight */
    TCB_DECIMAL,      /* the number times 10^scale */
    TCB_UINT64,       /* the bits of a uint64_t, ordered as unsigned */
    TCB_BYTES         /* any bytes, not only UTF-8; never an array */
} tcb_logical;

#define TCB_TICKS_PER_SECOND INT64_C(10000000)
#define TCB_TICKS_PER_DAY (86400 * TCB_TICKS_PER_SECOND)
#define TCB_UNIX_EPOCH_TICKS INT64_C(621355968000000000)
#define TCB_MAX_PRECISION 76

/* `zone` and `origin` are terminated UTF-8 or NULL, and live as long as the table or schema that
 * gave the type. */
typedef struct tcb_type {
    tcb_element element;
    tcb_logical logical;
    bool nullable;         /* a row may be absent */
    bool array;            /* a row is an array of elements */
    bool element_nullable; /* an element may be absent */
    uint32_t fixed_length; /* the length of every array, or 0 if it varies */
    uint8_t precision;     /* a decimal's digits, from 1; its values must also fit a bigint */
    uint8_t scale;         /* how many of those digits follow the point */
    const char *zone;      /* where a datetime_utc is meant to be shown, such as "Europe/Paris" */
    const char *origin;    /* the Arrow format that the column came from, and is exported as */
} tcb_type;

/* A column as a schema or a writer declares it. */
typedef struct tcb_field {
    const char *name; /* terminated UTF-8, or NULL for none */
    int32_t tag;      /* 0 means the column's position, from 1 */
    tcb_type type;
} tcb_field;

/* An element reads as its own C type or as a lossless promotion; any other is TCB_ERR_TYPE. */
typedef enum tcb_ctype {
    TCB_AS_BOOL,   /* bool:       bool */
    TCB_AS_I32,    /* int32_t:    int, enum */
    TCB_AS_I64,    /* int64_t:    bigint; promoted from int and enum */
    TCB_AS_F32,    /* float:      float */
    TCB_AS_F64,    /* double:     double; promoted from float and int */
    TCB_AS_STRING, /* tcb_string: string */
    TCB_AS_UUID    /* tcb_uuid:   uuid */
} tcb_ctype;

/* Room for one value of any C type. */
typedef union tcb_value {
    bool boolean;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    tcb_string string;
    tcb_uuid uuid;
} tcb_value;

/* Rows, or elements, [first, first + count). */
typedef struct tcb_range {
    size_t first;
    size_t count;
} tcb_range;

/* Both functions may be called from any thread that uses the handle. `allocate` returns NULL,
 * or memory aligned as malloc's is; `release` gets the size that was asked for. */
typedef struct tcb_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} tcb_allocator;

/* An element's own C type, and the size of a C type. */
TCB_API tcb_ctype tcb_element_ctype(tcb_element element);
TCB_API size_t tcb_ctype_size(tcb_ctype ctype);

/* Whether `element` is read as `ctype` without loss. */
TCB_API bool tcb_reads_as(tcb_element element, tcb_ctype ctype);

/* A type in the notation of schema files, such as "int?[3]" or "decimal(9,2)?". */
typedef struct tcb_type_text {
    char text[32];
} tcb_type_text;
TCB_API tcb_type_text tcb_type_name(tcb_type type);

/* The reverse, in any letter case. Anything else is TCB_ERR_SCHEMA. */
TCB_API TCB_MUST_CHECK tcb_status tcb_type_parse(const char *text, size_t size, tcb_type *type,
                                                 tcb_error *error);

/* Whether the values are ticks: a datetime of either kind, a date or a timespan. */
TCB_API bool tcb_logical_is_time(tcb_logical logical);

/* Bit `index` of a presence bitmap: lowest bit first, 1 for present. NULL is all present. */
TCB_API_INLINE bool tcb_bit(const uint8_t *bitmap, size_t index)
{
    return !bitmap || (bitmap[index / 8] >> (index % 8) & 1);
}

TCB_END_DECLS

#endif
