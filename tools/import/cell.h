/* One value as the input has it. */
#ifndef TOOLS_IMPORT_CELL_H
#define TOOLS_IMPORT_CELL_H

#include "text/json.h"

typedef enum cell_kind {
    CELL_BARE,         /* a CSV field without quotes */
    CELL_QUOTED,       /* what was between the quotes */
    CELL_BARE_ESCAPED, /* as those two, with doubled quotes or backslashes still to decode */
    CELL_QUOTED_ESCAPED,
    CELL_JSON_NULL,
    CELL_JSON_WORD,   /* a number, true, false or NaN, as spelt */
    CELL_JSON_STRING, /* decoded */
    CELL_JSON_TREE    /* an array or an object, as spelt */
} cell_kind;

/* The readers leave this many bytes readable after a cell's text. */
enum { CELL_PADDING = JSON_PADDING };

typedef struct cell {
    tcb_string text;
    cell_kind kind;
} cell;

static inline bool cell_is_csv(const cell *value)
{
    return value->kind <= CELL_QUOTED_ESCAPED;
}

static inline bool cell_is_escaped(const cell *value)
{
    return value->kind == CELL_BARE_ESCAPED || value->kind == CELL_QUOTED_ESCAPED;
}

static inline cell cell_of_node(const json_node *node)
{
    static const cell_kind kinds[] = {[NODE_NULL] = CELL_JSON_NULL,
                                      [NODE_WORD] = CELL_JSON_WORD,
                                      [NODE_STRING] = CELL_JSON_STRING,
                                      [NODE_ARRAY] = CELL_JSON_TREE,
                                      [NODE_OBJECT] = CELL_JSON_TREE};
    return (cell){node->text, kinds[node->kind]};
}

#endif
