/* One JSON value as a flat list of nodes that point into its text. Unlike Jansson's tree, it keeps
 * each number as it was spelt, and allocates nothing once it has grown. */
#ifndef TOOLS_IMPORT_JSON_TREE_H
#define TOOLS_IMPORT_JSON_TREE_H

#include "import/cell.h"

/* What an array or an object holds follows it, in order. */
typedef struct json_node {
    cell value;
    tcb_string name; /* of a member, decoded */
    uint32_t length; /* of an array or an object */
    uint32_t span;   /* in nodes, this one included */
} json_node;

/* All zero is an empty one. */
typedef struct json_tree {
    json_node *nodes; /* the first is the root */
    size_t count, capacity;
    char *decoded, *decoded_end; /* the strings that had escapes */
    size_t decoded_capacity;

    const char *end;
    const char *fault;    /* where parsing failed */
    const char *expected; /* what should be there, in words */
} json_tree;

/* Parses the array or object that starts the text, of under 4 GiB, and returns its end or NULL. It
 * takes RFC 8259 with NaN and Infinity, and leaves UTF-8 and repeated names for the caller to
 * check. */
const char *parse_json(json_tree *tree, tcb_string text);

/* Whether all of the text, spaces aside, is an array. */
bool parse_json_array(json_tree *tree, tcb_string text);

void free_json_tree(json_tree *tree);

/* The node after this one and all that it holds. */
static inline const json_node *node_after(const json_node *node)
{
    return node + node->span;
}

static inline bool node_opens_with(const json_node *node, char bracket)
{
    return node->value.kind == CELL_JSON_TREE && node->value.text.data[0] == bracket;
}

static inline bool is_json_space(char c)
{
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

#endif
