#include <stdlib.h>

#include "import/column.h"
#include "import/json_text.h"
#include "import/readers.h"

/* Objects used as maps make a column of every key, and a table far larger than its text. */
enum { SPARSE_CELL_LIMIT = 1 << 28, SPARSE_RATIO = 1000 };

/* A failure this near the end of the window may be a token that was cut there. */
enum { CUT_MARGIN = 16 };

typedef struct json_reader {
    draft *table;
    input *in;
    tcb_string text; /* what is left of the current row */
    char *path;      /* the name of the current member, such as stats.hp */
    size_t path_capacity;
    uint64_t member_count;
} json_reader;

/* Where an object's members go: into the row, or into one place of the arrays of an owner. */
typedef struct place {
    size_t prefix_size; /* of the path, with its dot */
    draft_column *owner;
    size_t length, index;
} place;

static bool take_object(json_reader *json, json_t *object, place where);

static cell take_cell(json_reader *json, const json_t *value)
{
    cell taken = take_json_cell(&json->text, value);
    if (draft_is_null_word(json->table, taken.text))
        taken.kind = CELL_JSON_NULL;
    return taken;
}

static draft_column *member_column(json_reader *json, size_t prefix_size, const char *key)
{
    size_t key_size = strlen(key) + 1;
    if (prefix_size + key_size > json->path_capacity) {
        json->path_capacity = 2 * (prefix_size + key_size);
        json->path = reallocate(json->path, json->path_capacity, 1);
    }
    if (prefix_size)
        json->path[prefix_size - 1] = '.';
    memcpy(json->path + prefix_size, key, key_size);
    draft_column *column = draft_find(json->table, json->path);
    return column ? column : draft_add_column(json->table, json->path);
}

/* A declared member has an empty array wherever its owner has, even if no object ever names it. */
static void adopt_declared_members(const draft *table, draft_column *owner)
{
    size_t size = strlen(owner->name);
    for (size_t i = 0; i < table->declared_count; i++) {
        draft_column *column = table->columns[i];
        if (column->field.type.array && !column->owner &&
            strncmp(column->name, owner->name, size) == 0 && column->name[size] == '.')
            column_adopt(table, owner, column);
    }
}

/* Gives a member an array in this row, with absent elements until `left` are left. */
static bool pad_member(draft *table, draft_column *member, size_t length, size_t left)
{
    if (member->rows <= table->rows && !column_open_array(table, member, length))
        return false;
    if (member->elements_left < left)
        return REFUSE_CELL(table, member, "the name is repeated");
    return column_skip_elements(table, member, member->elements_left - left);
}

static bool take_array(json_reader *json, draft_column *column, json_t *array)
{
    draft *table = json->table;
    place inside = {strlen(column->name) + 1, column, json_array_size(array), 0};
    if (column->origin == COLUMN_UNDECLARED && !column->has_arrays)
        adopt_declared_members(table, column);
    if (!column_open_array(table, column, inside.length))
        return false;
    take_json_token(&json->text);
    for (; inside.index < inside.length; inside.index++) {
        json_t *element = json_array_get(array, inside.index);
        if (json_is_object(element) && column->origin != COLUMN_DECLARED) {
            column->is_optional |= json_object_size(element) > 0;
            if (!column_skip_elements(table, column, 1) || !take_object(json, element, inside))
                return false;
        } else {
            cell value = take_cell(json, element);
            if (!column_add_element(table, column, &value))
                return false;
        }
    }
    take_json_token(&json->text);
    for (draft_column *member = column->first_member; member; member = member->next_member)
        if (!pad_member(table, member, inside.length, 0))
            return false;
    return true;
}

static bool take_element_member(json_reader *json, draft_column *column, json_t *value, place where)
{
    draft *table = json->table;
    if (!column->owner)
        column_adopt(table, where.owner, column);
    if (column->owner != where.owner)
        return REFUSE_CELL(table, column, "the name is repeated");
    cell element = take_cell(json, value);
    return pad_member(table, column, where.length, where.length - where.index) &&
           column_add_element(table, column, &element);
}

static bool take_member(json_reader *json, draft_column *column, json_t *value, place where)
{
    draft *table = json->table;
    bool is_declared = column->origin == COLUMN_DECLARED;
    if (json_is_object(value) && !is_declared) {
        column->is_optional |= json_object_size(value) > 0;
        where.prefix_size = strlen(column->name) + 1;
        return take_object(json, value, where);
    }
    if (where.owner)
        return take_element_member(json, column, value, where);
    if (column->rows > table->rows)
        return REFUSE_CELL(table, column, "the name is repeated");
    if (json_is_array(value) && (!is_declared || column->field.type.array))
        return take_array(json, column, value);
    cell scalar = take_cell(json, value);
    return scalar.kind == CELL_JSON_NULL || column_add(table, column, &scalar);
}

static bool take_object(json_reader *json, json_t *object, place where)
{
    take_json_token(&json->text);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        take_json_token(&json->text);
        json->member_count++;
        draft_column *column = member_column(json, where.prefix_size, json_object_iter_key(at));
        if (!column || !take_member(json, column, json_object_iter_value(at), where))
            return false;
    }
    take_json_token(&json->text);
    return true;
}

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
        if (in->at == in->end || !*in->at || !strchr(" \t\r\n", *in->at))
            return true;
    }
}

static bool refuse_syntax(json_reader *json, const json_error_t *error)
{
    advance(json, (size_t)error->position - (error->position > 0));
    size_t line = json->table->line;
    if (json_error_code(error) == json_error_invalid_utf8)
        return REFUSE(json->table, "line %zu is not UTF-8; " ENCODING_ADVICE, line);
    return REFUSE(json->table, "line %zu, character %d: %s: %s", line, error->column,
                  json_error_code(error) == json_error_duplicate_key ? "a name is repeated"
                                                                     : "not valid JSON",
                  error->text);
}

static bool refuse_text(const json_reader *json, const char *expected)
{
    const input *in = json->in;
    if (in->at == in->end)
        return REFUSE(json->table, "line %zu: the file ends where %s should be", json->table->line,
                      expected);
    return REFUSE(json->table, "line %zu: expected %s, not %s", json->table->line, expected,
                  excerpt_of((tcb_string){in->at, strcspn(in->at, "\r\n")}).text);
}

static json_t *parse_row(json_reader *json)
{
    for (input *in = json->in;;) {
        json_error_t error;
        size_t size = (size_t)(in->end - in->at);
        json_t *row = json_loadb(in->at, size, PARSING_FLAGS | JSON_DISABLE_EOF_CHECK, &error);
        json->text = (tcb_string){in->at, (size_t)error.position};
        if (row)
            return row;
        if (in->finished || json->text.size + CUT_MARGIN < size) {
            refuse_syntax(json, &error);
            return NULL;
        }
        if (!input_extend(in))
            return NULL;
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
    json_t *row = parse_row(json);
    if (!row)
        return false;
    /* Jansson drops a NUL that follows a word, and loses count of its place. */
    bool done = memchr(json->text.data, 0, json->text.size)
                    ? REFUSE(json->table, "line %zu: not valid JSON: a NUL byte", json->table->line)
                    : take_object(json, row, (place){0});
    json_decref(row);
    if (!done || !draft_check_row(json->table) || !draft_end_row(json->table) ||
        !check_density(json))
        return false;
    advance(json, (size_t)(json->text.data - json->in->at));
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
    json_reader json = {.table = table, .in = in};
    bool done = skip_space(&json);
    if (done && in->at == in->end && !table->options->schema)
        return REFUSE(table, "is empty; a table of no rows needs --schema");
    while (done && in->at < in->end)
        done = *in->at == '[' ? read_array_of_rows(&json) : read_row(&json);
    free(json.path);
    return done;
}
