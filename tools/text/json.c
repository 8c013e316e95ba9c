/* Each parse_ function takes the place where its part starts, and returns its end or NULL. */
#include "text/json.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "cli/report.h"
#include "text/slice.h"

enum { DEEPEST_NESTING = 256 };

static const char *fail_at(json_tree *tree, const char *at, const char *expected)
{
    tree->fault = at;
    tree->expected = expected;
    return NULL;
}

/* 0 at the end, which is valid nowhere. */
static inline char peek(const json_tree *tree, const char *at)
{
    return (char)(at < tree->end ? *at : 0);
}

static inline const char *after_json_space(const json_tree *tree, const char *at)
{
    while (is_json_space(peek(tree, at)))
        at++;
    return at;
}

/* The first quote, backslash or control character, or the end. */
static inline const char *after_plain_text(const json_tree *tree, const char *at)
{
    for (; tree->end - at >= 8; at += 8) {
        uint64_t found = json_special_bytes(tcb_load_u64(at));
        if (found)
            return at + tcb_lowest_bit(found) / 8;
    }
    while (at < tree->end && (uint8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

static const char *parse_escape(json_tree *tree, const char *at)
{
    uint32_t code;
    size_t size = tcb_unescape(at, (size_t)(tree->end - at), &code);
    if (size == 0)
        return fail_at(tree, at,
                       code <= UINT16_MAX ? "both halves of a surrogate pair"
                                          : "an escape such as \\\\, \\n or \\u00e9");
    tree->decoded_end += tcb_utf8_encode(tree->decoded_end, code);
    return at + size;
}

static const char *parse_escaped_string(json_tree *tree, const char *at, tcb_string *string)
{
    const char *start = tree->decoded_end;
    while (at) {
        const char *stop = after_plain_text(tree, at);
        memcpy(tree->decoded_end, at, (size_t)(stop - at));
        tree->decoded_end += stop - at;
        *string = text_between(start, tree->decoded_end);
        if (peek(tree, stop) == '"')
            return stop + 1;
        at = peek(tree, stop) == '\\' ? parse_escape(tree, stop)
                                      : fail_at(tree, stop, "a closing quote or an escape");
    }
    return NULL;
}

static inline const char *parse_string(json_tree *tree, const char *at, tcb_string *string)
{
    const char *stop = after_plain_text(tree, at + 1);
    if (peek(tree, stop) != '"')
        return parse_escaped_string(tree, at + 1, string);
    *string = text_between(at + 1, stop);
    return stop + 1;
}

static inline const char *parse_digits(json_tree *tree, const char *at)
{
    size_t count = count_digits(text_between(at, tree->end));
    return count ? at + count : fail_at(tree, at, "a digit");
}

static inline const char *parse_number(json_tree *tree, const char *at)
{
    at += *at == '-';
    at = peek(tree, at) == '0' ? at + 1 : parse_digits(tree, at);
    if (at && peek(tree, at) == '.')
        at = parse_digits(tree, at + 1);
    if (!at || lower_case(peek(tree, at)) != 'e')
        return at;
    char sign = peek(tree, at + 1);
    return parse_digits(tree, at + 1 + (sign == '+' || sign == '-'));
}

/* Python's json module writes the last three, and they can mean only one thing. */
static inline const char *parse_word(json_tree *tree, const char *at)
{
    static const char *const words[] = {"null", "true", "false", "NaN", "Infinity", "-Infinity"};
    TCB_UNROLL
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t size = strlen(words[i]);
        if ((size_t)(tree->end - at) >= size && memcmp(at, words[i], size) == 0)
            return at + size;
    }
    return fail_at(tree, at, "a value");
}

static inline const char *parse_scalar(json_tree *tree, const char *at, json_node *value)
{
    char first = peek(tree, at);
    if (first == '"') {
        value->kind = NODE_STRING;
        return parse_string(tree, at, &value->text);
    }
    const char *end =
        is_digit(peek(tree, at + (first == '-'))) ? parse_number(tree, at) : parse_word(tree, at);
    value->kind = first == 'n' ? NODE_NULL : NODE_WORD;
    value->text = text_between(at, end ? end : at);
    return end;
}

/* A member's name, its colon and any space after that. */
static inline const char *parse_name(json_tree *tree, const char *at, tcb_string *name)
{
    if (peek(tree, at) != '"')
        return fail_at(tree, at, "a name in double quotes");
    if (!(at = parse_string(tree, at, name)))
        return NULL;
    at = after_json_space(tree, at);
    return peek(tree, at) == ':' ? after_json_space(tree, at + 1) : fail_at(tree, at, "a colon");
}

static inline json_node *add_node(json_tree *tree)
{
    if (tree->count == tree->capacity) {
        tree->capacity = 2 * tree->capacity + 16;
        tree->nodes = reallocate(tree->nodes, tree->capacity, sizeof *tree->nodes);
    }
    json_node *node = &tree->nodes[tree->count++];
    node->span = 1;
    return node;
}

static inline bool is_opening(char c)
{
    return c == '[' || c == '{';
}

/* Fills the newest node with an array or an object. */
/* NOLINTNEXTLINE(misc-no-recursion): it stops at DEEPEST_NESTING. */
static const char *parse_container(json_tree *tree, const char *start, int depth)
{
    if (depth == DEEPEST_NESTING)
        return fail_at(tree, start, "a plain value, at the limit of 256 levels");
    const size_t index = tree->count - 1;
    const bool is_object = *start == '{';
    uint32_t length = 0;
    const char *at = after_json_space(tree, start + 1);
    for (; peek(tree, at) != (is_object ? '}' : ']'); length++) {
        if (length && peek(tree, at) != ',')
            return fail_at(tree, at, is_object ? "a comma or }" : "a comma or ]");
        at = after_json_space(tree, at + (length > 0));
        json_node *node = add_node(tree);
        if (is_object && !(at = parse_name(tree, at, &node->name)))
            return NULL;
        at = is_opening(peek(tree, at)) ? parse_container(tree, at, depth + 1)
                                        : parse_scalar(tree, at, node);
        if (!at)
            return NULL;
        at = after_json_space(tree, at);
    }
    json_node *node = &tree->nodes[index];
    node->text = text_between(start, at + 1);
    node->kind = is_object ? NODE_OBJECT : NODE_ARRAY;
    node->length = length;
    node->span = (uint32_t)(tree->count - index);
    return at + 1;
}

const char *parse_json(json_tree *tree, tcb_string text)
{
    /* No string is longer than its spelling, so the decoded ones never move. */
    if (tree->decoded_capacity < text.size + JSON_PADDING) {
        free(tree->decoded);
        tree->decoded_capacity = text.size + text.size / 2 + JSON_PADDING;
        tree->decoded = allocate(tree->decoded_capacity, 1);
    }
    tree->decoded_end = tree->decoded;
    tree->count = 0;
    tree->end = text.data + text.size;
    json_node *root = add_node(tree);
    return is_opening(peek(tree, text.data)) ? parse_container(tree, text.data, 0)
                                             : parse_scalar(tree, text.data, root);
}

bool parse_json_array(json_tree *tree, tcb_string text)
{
    text = trim_spaces(text);
    return text.size >= 2 && text.size < UINT32_MAX && text.data[0] == '[' &&
           parse_json(tree, text) == text.data + text.size;
}

const json_node *json_member(const json_node *object, const char *name)
{
    if (!object || object->kind != NODE_OBJECT)
        return NULL;
    for (const json_node *node = object + 1; node < node_after(object); node = node_after(node))
        if (texts_equal(node->name, string_of(name)))
            return node;
    return NULL;
}

void free_json_tree(json_tree *tree)
{
    free(tree->nodes);
    free(tree->decoded);
}
