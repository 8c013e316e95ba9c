#include "gen/template.h"

#include <stdlib.h>

/* A variable has a value, and a list has nodes. */
typedef struct node_entry {
    const char *name;
    char *value;
    template_node *first;
    template_node *last;
} node_entry;

struct template_node {
    const template_node *parent;
    template_node *next;
    bool is_first;
    node_entry *entries;
    size_t count;
};

static bool spells(tcb_string text, const char *word)
{
    return text.size == strlen(word) && memcmp(text.data, word, text.size) == 0;
}

static node_entry *own_entry(const template_node *node, tcb_string name)
{
    for (size_t i = 0; i < node->count; i++)
        if (spells(name, node->entries[i].name))
            return &node->entries[i];
    return NULL;
}

static node_entry *entry_to_set(template_node *node, const char *name)
{
    node_entry *entry = own_entry(node, string_of(name));
    if (entry)
        return entry;
    node->entries = reallocate(node->entries, node->count + 1, sizeof *entry);
    node->entries[node->count] = (node_entry){.name = name};
    return &node->entries[node->count++];
}

template_node *node_add(template_node *parent, const char *list)
{
    template_node *node = allocate(1, sizeof *node);
    node->parent = parent;
    if (parent) {
        node_entry *entry = entry_to_set(parent, list);
        node->is_first = !entry->last;
        *(entry->last ? &entry->last->next : &entry->first) = node;
        entry->last = node;
    }
    return node;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the model, which has four levels. */
void node_free(template_node *root)
{
    for (template_node *node = root, *next; node; node = next) {
        for (size_t i = 0; i < node->count; i++) {
            free(node->entries[i].value);
            node_free(node->entries[i].first);
        }
        next = node->next;
        free(node->entries);
        free(node);
    }
}

void node_set(template_node *node, const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    node_entry *entry = entry_to_set(node, name);
    free(entry->value);
    entry->value = allocate_formatted(format, values);
    va_end(values);
}

void node_set_if(template_node *node, const char *name, bool condition)
{
    if (condition)
        node_set(node, name, "true");
}

static node_entry look_up(const template_node *node, tcb_string name)
{
    for (; node; node = node->parent)
        if (own_entry(node, name))
            return *own_entry(node, name);
    return (node_entry){0};
}

typedef struct directive {
    tcb_string word;
    tcb_string argument;
    const char *rest; /* the text after the directive */
} directive;

/* Copies the text up to the next directive, unless `out` is NULL. At the end the word is empty. */
static directive next_directive(output *out, const char *text)
{
    const char *start = strstr(text, "$(");
    directive found = {{"", 0}, {"", 0}, ""};
    if (start) {
        const char *close = strchr(start, ')');
        found.word = (tcb_string){start + 2, strcspn(start + 2, " )")};
        const char *after_word = found.word.data + found.word.size;
        if (after_word < close)
            found.argument = (tcb_string){after_word + 1, (size_t)(close - after_word) - 1};
        found.rest = close + 1;
        bool is_block =
            found.argument.size || spells(found.word, "else") || spells(found.word, "end");
        if (is_block && start[-1] == '\n' && *found.rest == '\n')
            found.rest++;
    }
    if (out)
        put_bytes(out, text, start ? (size_t)(start - text) : strlen(text));
    return found;
}

static directive expand_block(output *out, const char *text, const template_node *node);

/* These take the text after their directive, and return the text after their $(end). */
/* NOLINTBEGIN(misc-no-recursion): as deep as the templates' blocks. */
static const char *expand_if(output *out, const char *text, const template_node *node, bool holds)
{
    directive closing = expand_block(holds ? out : NULL, text, node);
    if (spells(closing.word, "else"))
        closing = expand_block(holds ? NULL : out, closing.rest, node);
    return closing.rest;
}

static const char *expand_each(output *out, const char *text, const template_node *first)
{
    for (const template_node *item = first; item; item = item->next)
        (void)expand_block(out, text, item);
    return expand_block(NULL, text, NULL).rest;
}

/* Expands up to the $(else) or $(end) that closes the block, and returns that directive. With no
 * `out` the block is only skipped. */
static directive expand_block(output *out, const char *text, const template_node *node)
{
    for (;;) {
        directive step = next_directive(out, text);
        if (!step.word.size || spells(step.word, "else") || spells(step.word, "end"))
            return step;
        text = step.rest;
        tcb_string name = step.argument.size ? step.argument : step.word;
        node_entry entry = look_up(out ? node : NULL, name);
        if (spells(step.word, "if"))
            text = expand_if(out, text, node, entry.value || entry.first);
        else if (spells(step.word, "each"))
            text = expand_each(out, text, entry.first);
        else if (entry.value)
            put_text(out, entry.value);
        else if (out && spells(name, "comma") && !node->is_first)
            put_text(out, ", ");
    }
}
/* NOLINTEND(misc-no-recursion) */

void expand_template(output *out, const char *text, const template_node *root)
{
    (void)expand_block(out, text, root);
}
