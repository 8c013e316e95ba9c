/* Rows of cells on standard output, in any of the formats. */
#ifndef TOOLS_PRINT_LISTING_H
#define TOOLS_PRINT_LISTING_H

#include "cli/options.h"
#include "print/grid.h"
#include "print/quoting.h"

/* In the order of --format's words. The last is a JSON array within a line of other JSON. */
typedef enum listing_format {
    FORMAT_TABLE,
    FORMAT_JSONL,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_NESTED_JSON
} listing_format;

typedef struct listing {
    listing_format format;
    quoting style;
    size_t column; /* of the next cell */
    bool has_rows;
    bool has_elements; /* in the open array */
    output keys;       /* for JSON: what comes before each column's value, one after another */
    size_t *key_starts;
    grid table;
    output cell; /* for a table: the text of the open cell */
    output base64;
} listing;

/* Follows --format and --exact. `headings` must outlive the listing. */
void listing_start(listing *rows, const arguments *args, const heading *headings, size_t columns);

void listing_start_as(listing *rows, listing_format format, const heading *headings,
                      size_t columns);

/* JSON that is not `complete` is left unclosed, so that nothing takes it for the whole. */
void listing_finish(listing *rows, bool complete);

void listing_start_row(listing *rows);
void listing_end_row(listing *rows);

/* A `value` has the element's own C type, or is NULL if absent. */
void listing_add(listing *rows, const tcb_type *type, const void *value);

/* For reports. A NULL `text` does not apply: it is absent, and blank in a table. */
void listing_add_text(listing *rows, const char *text);
void listing_add_count(listing *rows, uint64_t count);

/* Text that needs no quoting in any format, such as a number. */
void listing_add_literal(listing *rows, const char *text);

/* One cell. Adding an element gives false once the cell has no room for more. */
void listing_open_array(listing *rows);
bool listing_add_element(listing *rows, const tcb_type *type, const void *value);
void listing_close_array(listing *rows);

#endif
