/* Values as JSON and as CSV, and names as in a schema. */
#ifndef TOOLS_PRINT_QUOTING_H
#define TOOLS_PRINT_QUOTING_H

#include "cli/output.h"

typedef struct quoting {
    bool terminal;   /* escape all that a terminal would act on */
    bool inside_csv; /* JSON within a quoted field, where each quote is doubled */
    bool exact;      /* no apostrophe before a formula */
} quoting;

void put_json_string(output *out, tcb_string text, quoting style);

void put_base64(output *out, tcb_string bytes);

/* `value` has the element's own C type, or is NULL if absent. */
void put_json_value(output *out, tcb_type type, const void *value, quoting style);

void put_csv_string(output *out, tcb_string text, quoting style);

/* Anything unusual is quoted, so that every name reads back. `stops` would end it early. */
void put_schema_name(output *out, const char *name, const char *stops);

#endif
