/* The full parse: decodes every column of a table into row structs, in plain scalar C, as the
 * format's generated readers do. It shares no code with the library and is safe on any input, so
 * it is both the benchmark's baseline and the tests' oracle. It skips extension columns, ignores
 * the MAC and refuses encrypted files. */
#ifndef BENCH_FULL_PARSE_H
#define BENCH_FULL_PARSE_H

#include "tcbmap/types.h"

typedef enum parse_status {
    PARSE_OK,
    PARSE_REFUSED, /* the file cannot be read, or its header or descriptors are wrong */
    PARSE_TOO_LARGE
} parse_status;

/* Values of one C type, `stride` bytes apart, and their flags. Absent values are empty. */
typedef struct parsed_items {
    size_t count;
    size_t width;
    size_t stride;
    uint8_t *values;
    uint8_t *present; /* NULL if none can be absent */
    size_t present_stride;
} parsed_items;

typedef struct parsed_column {
    int32_t tag;
    tcb_type type;
    bool valid; /* false for an unknown or damaged column, of which only the tag is meaningful */
    /* A field of the row structs: the element's own C type or, for an array, a tcb_range of
     * `elements`. The range of an absent row is as stored. */
    parsed_items rows;
    parsed_items elements;
} parsed_column;

typedef struct parsed_table {
    uint32_t version;
    size_t row_count;
    size_t column_count;
    parsed_column *columns;
    bool has_extensions;
    struct parse_arena *arena;
} parsed_table;

/* Reads versions 102, 103, 106 and 107 in at most `memory_limit` bytes, which also bounds the
 * time. The table keeps nothing of `bytes`. After a failure there is nothing to free. */
parse_status full_parse(const uint8_t *bytes, size_t size, size_t memory_limit,
                        parsed_table *table);
parse_status full_parse_file(const char *path, size_t memory_limit, parsed_table *table);
void parsed_table_free(parsed_table *table);

static inline const void *parsed_value(const parsed_items *items, size_t index)
{
    return items->values + index * items->stride;
}

static inline bool parsed_present(const parsed_items *items, size_t index)
{
    return !items->present || items->present[index * items->present_stride];
}

#endif
