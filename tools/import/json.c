/* JSON and JSON Lines: a row from each object, and a column for each path of members. */
#include <stdlib.h>

#include "import/fast_path.h"
#include "import/readers.h"

/* Objects used as maps make a column of every key, and a table far larger than its text. */
enum { SPARSE_CELL_LIMIT = 1 << 28, SPARSE_RATIO = 1000 };

/* A failure this near the end of the window may be a token that was cut there. */
enum { CUT_MARGIN = 16 };

typedef struct json_reader {
    draft *table;
    input *in;
    json_tree row;
    unsigned never_null; /* SEEN_ bits */
    draft_column *last_named;
    uint64_t object_count, member_count;
} json_reader;

/* Where an object's members go: into the row, or into one place of the arrays of an owner. */
typedef struct place {
    const draft_column *parent; /* whose name comes before theirs, as in stats.hp; or NULL */
    draft_column *owner;
    size_t length, index;
} place;

static bool take_object(json_reader *json, const json_node *object, const place *where);

static cell cell_of(const json_reader *json, const json_node *node)
{
    cell value = cell_of_node(node);
    if (draft_is_null_word(json->table, value.text))
        value.kind = CELL_JSON_NULL;
    return value;
}

static bool is_member_named(const draft_column *column, const draft_column *parent, tcb_string name)
{
    size_t start = parent ? parent->name_size + 1 : 0;
    return column->name_size == start + name.size &&
           memcmp(column->name + start, name.data, name.size) == 0 &&
           (!parent || (column->name[start - 1] == '.' &&
                        memcmp(column->name, parent->name, parent->name_size) == 0));
}

static draft_column *look_up_member(draft *table, const draft_column *parent, tcb_string name)
{
    if (!is_utf8(name) || memchr(name.data, 0, name.size)) {
        draft_say(table, "line %zu: the name %s is not UTF-8 without NUL; " ENCODING_ADVICE,
                  table->line, excerpt_of(name).text);
        return NULL;
    }
    size_t start = parent ? parent->name_size + 1 : 0;
    char *path = allocate(start + name.size + 1, 1);
    if (parent)
        *stpcpy(path, parent->name) = '.';
    memcpy(path + start, name.data, name.size);
    draft_column *column = draft_find(table, path);
    if (!column)
        column = draft_add_column(table, path);
    free(path);
    return column;
}

/* Rows mostly name their members in one order, which spares the lookup. */
static draft_column *member_column(json_reader *json, const draft_column *parent, tcb_string name)
{
    draft_column *before = json->last_named, *column = before ? before->successor : NULL;
    if (!column || !is_member_named(column, parent, name))
        column = look_up_member(json->table, parent, name);
    if (before)
        before->successor = column;
    return json->last_named = column;
}

/* A declared member has an empty array wherever its owner has, even if no object ever names it. */
static void adopt_declared_members(const draft *table, draft_column *owner)
{
    size_t size = owner->name_size;
    for (size_t i = 0; i < table->declared_count; i++) {
        draft_column *column = table->columns[i];
        if (column->field.type.array && !column->owner &&
            strncmp(column->name, owner->name, size) == 0 && column->name[size] == '.')
            column_adopt(table, owner, column);
    }
}

static bool refuse_repeat(const draft *table, const draft_column *column)
{
    return REFUSE_CELL(table, column, "the name is repeated");
}

/* Gives a member an array in this row, with absent elements until `left` are left. */
static bool pad_member(draft *table, draft_column *member, size_t length, size_t left)
{
    if (member->rows <= table->rows && !column_open_array(table, member, length))
        return false;
    if (member->elements_left < left)
        return refuse_repeat(table, member);
    return column_skip_elements(table, member, member->elements_left - left);
}

/* NOLINTBEGIN(misc-no-recursion): the parser has limited the depth of the tree. */
static bool take_array(json_reader *json, draft_column *column, const json_node *array)
{
    draft *table = json->table;
    place inside = {column, column, array->length, 0};
    if (column->origin == COLUMN_UNDECLARED && !column->has_arrays)
        adopt_declared_members(table, column);
    if (!column_open_array(table, column, inside.length))
        return false;
    for (const json_node *element = array + 1; inside.index < inside.length;
         inside.index++, element = node_after(element)) {
        if (element->kind == NODE_OBJECT && column->origin != COLUMN_DECLARED) {
            column->is_optional |= element->length > 0;
            if (!column_skip_elements(table, column, 1) || !take_object(json, element, &inside))
                return false;
        } else {
            cell value = cell_of(json, element);
            if (!column_add_element(table, column, &value))
                return false;
        }
    }
    for (draft_column *member = column->first_member; member; member = member->next_member)
        if (!pad_member(table, member, inside.length, 0))
            return false;
    return true;
}

static bool take_element_member(json_reader *json, draft_column *column, const json_node *node,
                                const place *where)
{
    draft *table = json->table;
    if (!column->owner)
        column_adopt(table, where->owner, column);
    if (column->owner != where->owner)
        return refuse_repeat(table, column);
    cell element = cell_of(json, node);
    return pad_member(table, column, where->length, where->length - where->index) &&
           column_add_element(table, column, &element);
}

/* JSON has its own numbers, so a string is never one, and only a string is text. */
static unsigned classes_of_kind(cell_kind kind)
{
    return kind == CELL_JSON_WORD ? SEEN_ANY_NUMBER : kind == CELL_JSON_STRING ? SEEN_TEXT : 0;
}

static bool take_member(json_reader *json, draft_column *column, const json_node *node,
                        const place *where)
{
    draft *table = json->table;
    bool is_declared = column->origin == COLUMN_DECLARED;
    if (node->kind == NODE_OBJECT && !is_declared) {
        column->is_optional |= node->length > 0;
        return take_object(json, node, &(place){column, where->owner, where->length, where->index});
    }
    if (where->owner)
        return take_element_member(json, column, node, where);
    if (column->rows > table->rows)
        return refuse_repeat(table, column);
    if (add_familiar(column, table->rows,
                     json->never_null & classes_of_kind(cell_of_node(node).kind),
                     &(cell){node->text, cell_of_node(node).kind}))
        return true;
    if (node->kind == NODE_ARRAY && (!is_declared || column->field.type.array))
        return take_array(json, column, node);
    cell scalar = cell_of(json, node);
    return scalar.kind == CELL_JSON_NULL || column_add(table, column, &scalar);
}

static bool take_object(json_reader *json, const json_node *object, const place *where)
{
    uint64_t number = ++json->object_count;
    json->member_count += object->length;
    for (const json_node *node = object + 1; node < node_after(object); node = node_after(node)) {
        draft_column *column = member_column(json, where->parent, node->name);
        if (!column)
            return false;
        if (column->last_object == number)
            return refuse_repeat(json->table, column);
        column->last_object = number;
        if (!take_member(json, column, node, where))
            return false;
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */

static void advance(json_reader *json, size_t count)
{
    const char *at = json->in->at;
    if (memchr(at, '\n', count) || memchr(at, '\r', count))
        for (size_t i = 0; i < count; i++)
            json->table->line += at[i] == '\n' || (at[i] == '\r' && at[i + 1] != '\n');
    json->in->at += count;
}

/* Leaves the window empty only at the end of the input. */
static bool skip_space(json_reader *json)
{
    for (input *in = json->in;; advance(json, 1)) {
        if (in->end - in->at < 2 && !in->finished && !input_extend(in))
            return false;
        if (in->at == in->end || !is_json_space(*in->at))
            return true;
    }
}

static bool refuse_text(const json_reader *json, const char *expected)
{
    const input *in = json->in;
    if (in->at == in->end)
        return REFUSE(json->table, "line %zu: the file ends where %s should be", json->table->line,
                      expected);
    tcb_string rest = {in->at, strcspn(in->at + 1, "\r\n") + 1};
    return REFUSE(json->table, "line %zu: expected %s, not %s", json->table->line, expected,
                  excerpt_of(rest).text);
}

/* Returns the size of its text, or 0 once the cause is reported. */
static size_t parse_row(json_reader *json)
{
    for (input *in = json->in;;) {
        const char *end = parse_json(&json->row, text_between(in->at, in->end));
        if (end)
            return (size_t)(end - in->at);
        if (in->finished || in->end - json->row.fault > CUT_MARGIN) {
            advance(json, (size_t)(json->row.fault - in->at));
            return refuse_text(json, json->row.expected);
        }
        if (!input_extend(in))
            return 0;
    }
}

static bool check_density(const json_reader *json)
{
    const draft *table = json->table;
    uint64_t cells = (uint64_t)table->rows * table->column_count;
    if (table->options->schema || cells < SPARSE_CELL_LIMIT ||
        cells / SPARSE_RATIO < json->member_count)
        return true;
    return REFUSE(table,
                  "line %zu: %zu columns are over the limit for so few values; are keys used as "
                  "data? Declaring such an object as a string with --schema keeps it as text",
                  table->line, table->column_count);
}

static bool read_row(json_reader *json)
{
    if (*json->in->at != '{')
        return refuse_text(json, "a row, as an object in { }");
    size_t size = parse_row(json);
    if (!size || !take_object(json, json->row.nodes, &(place){0}) ||
        !draft_check_row(json->table) || !draft_end_row(json->table) || !check_density(json))
        return false;
    advance(json, size);
    return skip_space(json);
}

static bool skip_mark(json_reader *json)
{
    advance(json, 1);
    return skip_space(json);
}

static bool read_array_of_rows(json_reader *json)
{
    if (!skip_mark(json))
        return false;
    while (*json->in->at != ']') {
        if (!read_row(json))
            return false;
        if (*json->in->at == ']')
            break;
        if (*json->in->at != ',')
            return refuse_text(json, "a comma or ]");
        if (!skip_mark(json))
            return false;
    }
    return skip_mark(json);
}

bool read_json(draft *table, input *in)
{
    json_reader json = {.table = table, .in = in, .never_null = classes_never_null(table->options)};
    bool done = skip_space(&json);
    if (done && in->at == in->end && !table->options->schema)
        return REFUSE(table, "is empty; a table of no rows needs --schema");
    while (done && in->at < in->end)
        done = *in->at == '[' ? read_array_of_rows(&json) : read_row(&json);
    free_json_tree(&json.row);
    return done;
}
