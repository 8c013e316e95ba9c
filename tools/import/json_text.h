/* Jansson checks and decodes JSON, but rounds its numbers. Walking the text in step with the
 * tree, which keeps the order of members, recovers each number as it was spelt. */
#ifndef TOOLS_IMPORT_JSON_TEXT_H
#define TOOLS_IMPORT_JSON_TEXT_H

#include <jansson.h>

#include "import/cell.h"

/* Integers are decoded as reals only so that none is too large for Jansson. */
enum { PARSING_FLAGS = JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL };

/* Takes a string, a word or a bracket off text that is known to be JSON. */
tcb_string take_json_token(tcb_string *text);

/* Takes all of `value` off the text. */
cell take_json_cell(tcb_string *text, const json_t *value);

/* An array written as JSON within a field. */
typedef struct array_text {
    json_t *array;
    size_t length, next;
    tcb_string rest;
} array_text;

/* False, with nothing to close, if the text is not an array. */
bool array_text_open(array_text *elements, tcb_string text);
bool array_text_next(array_text *elements, cell *element);
void array_text_close(array_text *elements);

#endif
