/* Each parse_ function takes the place where its part starts, and returns its end or NULL. */
#include "import/json_tree.h"

#include <stdlib.h>

#include "cli/report.h"
#include "import/text.h"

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
        uint64_t found = json_special_bytes(load_word(at));
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < tree->end && (uint8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* The number in \uXXXX, or more than 16 bits for anything else. */
static uint32_t escaped_unit(const json_tree *tree, const char *at)
{
    if (tree->end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return UINT32_MAX;
    uint32_t unit = 0, all_digits = 0;
    for (size_t i = 2; i < 6; i++) {
        all_digits |= hex_digit(at[i]);
        unit = unit << 4 | hex_digit(at[i]);
    }
    return all_digits < 16 ? unit : UINT32_MAX;
}

static const char *parse_escape(json_tree *tree, const char *at)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, peek(tree, at + 1), sizeof letters - 1);
    if (letter) {
        *tree->decoded_end++ = meanings[letter - letters];
        return at + 2;
    }
    uint32_t code = escaped_unit(tree, at);
    if (code > UINT16_MAX)
        return fail_at(tree, at, "an escape such as \\\\, \\n or \\u00e9");
    if (code >= 0xD800 && code < 0xE000) {
        uint32_t low = escaped_unit(tree, at + 6);
        if (code >= 0xDC00 || low < 0xDC00 || low >= 0xE000)
            return fail_at(tree, at, "both halves of a surrogate pair");
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        at += 6;
    }
    tree->decoded_end = put_character(tree->decoded_end, code);
    return at + 6;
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
#pragma GCC unroll 6
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t size = strlen(words[i]);
        if ((size_t)(tree->end - at) >= size && memcmp(at, words[i], size) == 0)
            return at + size;
    }
    return fail_at(tree, at, "a value");
}

static inline const char *parse_scalar(json_tree *tree, const char *at, cell *value)
{
    char first = peek(tree, at);
    if (first == '"') {
        value->kind = CELL_JSON_STRING;
        return parse_string(tree, at, &value->text);
    }
    const char *end =
        is_digit(peek(tree, at + (first == '-'))) ? parse_number(tree, at) : parse_word(tree, at);
    value->kind = first == 'n' ? CELL_JSON_NULL : CELL_JSON_WORD;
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
                                        : parse_scalar(tree, at, &node->value);
        if (!at)
            return NULL;
        at = after_json_space(tree, at);
    }
    json_node *node = &tree->nodes[index];
    node->value = (cell){text_between(start, at + 1), CELL_JSON_TREE};
    node->length = length;
    node->span = (uint32_t)(tree->count - index);
    return at + 1;
}

const char *parse_json(json_tree *tree, tcb_string text)
{
    /* No string is longer than its spelling, so the decoded ones never move. */
    if (tree->decoded_capacity < text.size + CELL_PADDING) {
        free(tree->decoded);
        tree->decoded_capacity = text.size + text.size / 2 + CELL_PADDING;
        tree->decoded = allocate(tree->decoded_capacity, 1);
    }
    tree->decoded_end = tree->decoded;
    tree->count = 0;
    tree->end = text.data + text.size;
    add_node(tree);
    return parse_container(tree, text.data, 0);
}

bool parse_json_array(json_tree *tree, tcb_string text)
{
    text = trim_spaces(text);
    return text.size >= 2 && text.size < UINT32_MAX && text.data[0] == '[' &&
           parse_json(tree, text) == text.data + text.size;
}

void free_json_tree(json_tree *tree)
{
    free(tree->nodes);
    free(tree->decoded);
}
