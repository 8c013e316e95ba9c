/* One JSON value as a flat list of nodes that point into its text. The tree keeps
 * each number as it was spelt, and allocates nothing once it has grown. */
#ifndef TOOLS_TEXT_JSON_H
#define TOOLS_TEXT_JSON_H

#include <tcbmap.h>

typedef enum node_kind {
    NODE_NULL,
    NODE_WORD,   /* a number, true, false or NaN */
    NODE_STRING, /* its text is decoded; all others are as spelt */
    NODE_ARRAY,
    NODE_OBJECT
} node_kind;

/* This many bytes can be read after a decoded string. */
enum { JSON_PADDING = 32 };

/* What an array or an object holds follows it, in order. */
typedef struct json_node {
    tcb_string text;
    tcb_string name; /* of a member, decoded */
    node_kind kind;
    uint32_t length; /* of an array or an object */
    uint32_t span;   /* in nodes, this one included */
} json_node;

/* All zero is an empty tree. */
typedef struct json_tree {
    json_node *nodes; /* the first is the root */
    size_t count, capacity;
    char *decoded, *decoded_end; /* the strings that had escapes */
    size_t decoded_capacity;

    const char *end;
    const char *fault;    /* where parsing failed */
    const char *expected; /* what should be there, in words */
} json_tree;

/* Parses the value that starts the text, of under 4 GiB, and returns its end or NULL. It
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

/* The first member of that name; NULL if there is none, or if `object` is NULL or no object. */
const json_node *json_member(const json_node *object, const char *name);

static inline bool is_json_space(char c)
{
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

#endif
