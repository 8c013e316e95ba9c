#include "exporter/json_file.h"

#include <stdlib.h>

#include "cli/report.h"
#include "text/number.h"
#include "text/slice.h"

static tcb_string after_space(tcb_string text)
{
    while (text.size && is_json_space(text.data[0]))
        text = text_after(text, 1);
    return text;
}

static tcb_string document_in(tcb_string text)
{
    return after_space(starts_with(text, "\xEF\xBB\xBF") ? text_after(text, 3) : text);
}

bool looks_like_json_object(tcb_string text)
{
    text = document_in(text);
    return take_char(&text, '{') && starts_with(after_space(text), "\"");
}

static size_t line_at(tcb_string text, const char *at)
{
    size_t line = 1;
    for (const char *c = text.data; c < at; c++)
        line += *c == '\n';
    return line;
}

static int compare_names(const void *left, const void *right)
{
    const tcb_string *a = left, *b = right;
    return a->size == b->size ? memcmp(a->data, b->data, a->size) : a->size < b->size ? -1 : 1;
}

/* A merge that went wrong can repeat a table or a tag, and either reading would be a guess. */
static bool check_names(const char *path, const json_node *object)
{
    tcb_string *names = allocate(object->length, sizeof *names);
    const json_node *member = object + 1;
    for (size_t i = 0; i < object->length; i++, member = node_after(member))
        names[i] = member->name;
    qsort(names, object->length, sizeof *names, compare_names);
    bool ok = true;
    for (size_t i = 1; ok && i < object->length; i++)
        ok = !texts_equal(names[i - 1], names[i]) ||
             FAIL(path, "an object repeats the name \"%.*s\"", (int)names[i].size, names[i].data);
    free(names);
    return ok;
}

static bool parse_document(const char *path, tcb_string text, json_tree *tree)
{
    if (!is_utf8(text) || memchr(text.data, 0, text.size))
        return FAIL(path, "the text is not UTF-8; save the file as UTF-8");
    const char *end = parse_json(tree, document_in(text));
    if (!end)
        return FAIL(path, "line %zu: expected %s", line_at(text, tree->fault), tree->expected);
    tcb_string rest = after_space(text_between(end, text.data + text.size));
    if (rest.size)
        return FAIL(path, "line %zu: expected the end of the file", line_at(text, rest.data));
    for (size_t i = 0; i < tree->count; i++)
        if (tree->nodes[i].kind == NODE_OBJECT && !check_names(path, &tree->nodes[i]))
            return false;
    return true;
}

const json_node *parse_json_file(const char *path, tcb_string text, json_tree *tree)
{
    return parse_document(path, text, tree) ? tree->nodes : NULL;
}

bool integer_member(const json_node *object, const char *name, int64_t *value)
{
    const json_node *member = json_member(object, name);
    scanned_number number;
    return member && member->kind == NODE_WORD && scan_number(member->text, &number) &&
           number_to_integer(&number, 0, value);
}

char *string_member(const json_node *object, const char *name)
{
    const json_node *member = json_member(object, name);
    if (!member || member->kind != NODE_STRING || memchr(member->text.data, 0, member->text.size))
        return NULL;
    return allocate_text("%.*s", (int)member->text.size, member->text.data);
}
