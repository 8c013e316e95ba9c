#include "import/json.h"

#include <stdlib.h>

#include "import/chunks.h"

/* A fault this near the end of a chunk may be a token that was cut there. */
enum { CUT_MARGIN = 16 };

/* What comes next, outside the rows. */
enum {
    AT_DOCUMENT,
    AT_ROW, /* or the array's end */
    AFTER_ROW,
    AT_MEMBER, /* of an object on the way to --rows-at, or its end */
    AFTER_MEMBER
};

/* The text between two rows, up to what tells a row from an object within one. */
typedef struct row_border {
    char text[64];
    size_t size;
    size_t row_offset; /* where the second row starts */
} row_border;

typedef struct json_reader {
    staged_table *table;
    chunk *text;
    row_border *border;  /* to learn, or NULL */
    const char *row_end; /* of the last row in this chunk */
    staged_column *last_named;
    bool needs_more; /* a step has failed only because the chunk ends */
} json_reader;

static void advance(json_reader *json, const char *to)
{
    const char *at = json->text->at;
    size_t count = (size_t)(to - at);
    if (count < 8 || memchr(at, '\n', count) || memchr(at, '\r', count))
        for (; at < to; at++)
            json->table->line +=
                *at == '\n' || (*at == '\r' && (at[1] != '\n' || at + 1 == json->text->end));
    json->text->at = to;
}

static const char *after_space(const chunk *text, const char *at)
{
    while (at < text->end && is_json_space(*at))
        at++;
    return at;
}

/* For a fault at `at`, unless the next chunk may mend it. */
static bool refuse_text(json_reader *json, const char *at, const char *expected)
{
    const chunk *text = json->text;
    json->needs_more = !text->is_last && text->end - at <= CUT_MARGIN;
    if (json->needs_more)
        return false;
    advance(json, at);
    if (at == text->end)
        return REFUSE(json->table, "line %zu: the file ends where %s should be", json->table->line,
                      expected);
    tcb_string rest = {at, strcspn(at + 1, "\r\n") + 1};
    return REFUSE(json->table, "line %zu: expected %s, not %s", json->table->line, expected,
                  excerpt_of(rest).text);
}

/* Parses a value into the table's tree, and returns its end or NULL. */
static const char *parse_at(json_reader *json, const char *at)
{
    json_tree *tree = &json->table->row;
    const char *end = parse_json(tree, text_between(at, json->text->end));
    if (!end)
        refuse_text(json, tree->fault, tree->expected);
    return end;
}

static bool holds_rows(const json_node *node, import_format format)
{
    if (node->kind != NODE_ARRAY)
        return false;
    for (const json_node *row = node + 1; row < node_after(node); row = node_after(row))
        if (row->kind == NODE_OBJECT)
            return true;
    return format == IMPORT_JSON && (node->length == 0 || node[1].kind == NODE_ARRAY);
}

/* The path to the longest array of rows within objects, for the caller to free; or NULL. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth of the tree. */
static char *find_rows(const json_node *object, import_format format, int64_t *longest)
{
    char *best = NULL;
    for (const json_node *node = object + 1; node < node_after(object); node = node_after(node)) {
        char *inner = node->kind == NODE_OBJECT ? find_rows(node, format, longest) : NULL;
        if (!inner && !(holds_rows(node, format) && node->length > *longest))
            continue;
        if (!inner)
            *longest = node->length;
        free(best);
        best = allocate_text("%.*s%s%s", (int)node->name.size, node->name.data, inner ? "." : "",
                             inner ? inner : "");
        free(inner);
    }
    return best;
}

static bool is_declared_within(const staged_table *table, const char *path)
{
    for (size_t i = 0; i < table->schema_count; i++) {
        const char *name = table->columns[i]->name;
        size_t common = smaller(strlen(name), strlen(path));
        if (strncmp(name, path, common) == 0 &&
            (name[common] == path[common] || name[common] == '.' || path[common] == '.'))
            return true;
    }
    return table_type_option(table, path) != NULL;
}

static bool has_only(const json_node *object, node_kind kind)
{
    for (const json_node *node = object + 1; node < node_after(object); node = node_after(node))
        if (node->kind != kind)
            return false;
    return object->length > 1;
}

static bool start_alike(const json_node *a, const json_node *b)
{
    return a->length && b->length && texts_equal(a[1].name, b[1].name);
}

/* Whether a member at any depth has nothing but like objects, as rows under their keys. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth of the tree. */
static bool wraps_keyed_rows(const json_node *object)
{
    for (const json_node *node = object + 1; node < node_after(object); node = node_after(node))
        if (node->kind == NODE_OBJECT &&
            ((has_only(node, NODE_OBJECT) && start_alike(node + 1, node_after(node + 1))) ||
             wraps_keyed_rows(node)))
            return true;
    return false;
}

/* For an object that is all of the input, which may be a wrapper around the rows. */
static bool check_lone_object(staged_table *table, const json_node *object)
{
    int64_t longest = -1;
    char *path = find_rows(object, table->options->format, &longest);
    bool is_row = !path || is_declared_within(table, path) ||
                  REFUSE(table,
                         "is one object, which seems to wrap the rows; give --rows-at %.200s, or "
                         "--format jsonl to read it as one row",
                         path);
    free(path);
    if (!is_row || table->options->schema)
        return is_row;
    if (has_only(object, NODE_OBJECT) || wraps_keyed_rows(object))
        return REFUSE(table, "has an object of objects, not an array of rows; give --format jsonl "
                             "to read it as one row, or see --rows-at");
    if (table->options->format == IMPORT_JSON && has_only(object, NODE_ARRAY))
        return REFUSE(table, "is one object of arrays, not an array of rows; give --format jsonl "
                             "to read it as one row");
    return true;
}

/* A line break and its indentation mark a row well. Without one, its first name has to. */
static void learn_border(json_reader *json, const json_node *row)
{
    const char *start = json->row_end - 1, *end = row->text.data + 1;
    if (!memchr(start, '\n', (size_t)(end - start)))
        end += smaller(strcspn(end, ":\n"), row->text.size - 1);
    size_t size = smaller((size_t)(end - start), sizeof json->border->text);
    if (start + size > row->text.data) {
        memcpy(json->border->text, start, size);
        json->border->size = size;
        json->border->row_offset = (size_t)(row->text.data - start);
    }
    json->border = NULL;
}

static bool read_row(json_reader *json)
{
    staged_table *table = json->table;
    const chunk *text = json->text;
    if (*text->at != '{')
        return refuse_text(json, text->at, "a row, as an object in { }");
    const char *end = parse_at(json, text->at);
    if (!end)
        return false;
    const json_node *row = table->row.nodes;
    if (table->rows == 0 && !table->is_fork && table->position.phase == AT_DOCUMENT &&
        table->options->format != IMPORT_JSON_LINES && after_space(text, end) == text->end) {
        json->needs_more = !text->is_last;
        if (json->needs_more || !check_lone_object(table, row))
            return false;
    }
    if (json->border && json->row_end)
        learn_border(json, row);
    if (!add_json_row(table, row, &json->last_named))
        return false;
    advance(json, json->row_end = end);
    return true;
}

/* Passes one character of punctuation. */
static bool enter(json_reader *json, unsigned phase)
{
    json->text->at++;
    json->table->position.phase = phase;
    return true;
}

static bool leave_container(json_reader *json)
{
    return enter(json, json->table->position.depth ? AFTER_MEMBER : AT_DOCUMENT);
}

static bool leave_object(json_reader *json)
{
    json_position *position = &json->table->position;
    const char *path = json->table->options->rows_at;
    if (position->path_offset <= strlen(path))
        return REFUSE(json->table, "line %zu: the object has no member %s for --rows-at",
                      json->table->line, excerpt_of(string_of(path + position->path_offset)).text);
    if (--position->depth == 0)
        position->path_offset = 0;
    return leave_container(json);
}

/* Enters the member if it is the next on the path of --rows-at, and skips it if not. */
static bool read_member(json_reader *json)
{
    json_position *position = &json->table->position;
    const chunk *text = json->text;
    if (*text->at != '"')
        return refuse_text(json, text->at, "a name in double quotes");
    const char *at = parse_at(json, text->at);
    if (!at)
        return false;
    tcb_string name = json->table->row.nodes->text, path = string_of(json->table->options->rows_at);
    if (*(at = after_space(text, at)) != ':')
        return refuse_text(json, at, "a colon");
    at = after_space(text, at + 1);

    size_t name_end = position->path_offset + name.size;
    if (name_end <= path.size && (name_end == path.size || path.data[name_end] == '.') &&
        memcmp(path.data + position->path_offset, name.data, name.size) == 0) {
        bool has_rows = name_end == path.size;
        if (*at != (has_rows ? '[' : '{'))
            return refuse_text(json, at, has_rows ? "an array of rows" : "an object");
        advance(json, at);
        position->path_offset = name_end + 1;
        position->depth += !has_rows;
        return enter(json, has_rows ? AT_ROW : AT_MEMBER);
    }
    if (position->depth == 1 && texts_equal(name, path))
        return REFUSE(json->table, "line %zu: the member of --rows-at is repeated",
                      json->table->line);
    if (!(at = parse_at(json, at)))
        return false;
    if (at == text->end) /* a number may go on */
        return refuse_text(json, at, "a comma or }");
    advance(json, at);
    position->phase = AFTER_MEMBER;
    return true;
}

static bool read_document_start(json_reader *json)
{
    const char *at = json->text->at;
    if (!json->table->options->rows_at)
        return *at == '[' ? enter(json, AT_ROW) : read_row(json);
    if (*at != '{')
        return refuse_text(json, at, "an object, for --rows-at");
    json->table->position.depth = 1;
    return enter(json, AT_MEMBER);
}

/* Reads a row, a member or one character. A step that needs more text changes nothing. */
static bool take_step(json_reader *json)
{
    json_position *position = &json->table->position;
    const char *at = json->text->at;
    switch (position->phase) {
    case AT_ROW:
        if (*at == ']')
            return leave_container(json);
        if (!read_row(json))
            return false;
        position->phase = AFTER_ROW;
        return true;
    case AFTER_ROW:
        return *at == ','   ? enter(json, AT_ROW)
               : *at == ']' ? leave_container(json)
                            : refuse_text(json, at, "a comma or ]");
    case AT_MEMBER: return *at == '}' ? leave_object(json) : read_member(json);
    case AFTER_MEMBER:
        return *at == ','   ? enter(json, AT_MEMBER)
               : *at == '}' ? leave_object(json)
                            : refuse_text(json, at, "a comma or }");
    default: return read_document_start(json);
    }
}

static bool parse_json_chunk(void *context, staged_table *table, chunk *text)
{
    json_reader json = {.table = table, .text = text, .border = text->is_first ? context : NULL};
    do {
        advance(&json, after_space(text, text->at));
        if (text->at == text->end && (!text->is_last || table->position.phase == AT_DOCUMENT))
            return check_density(table);
    } while (take_step(&json));
    return json.needs_more && check_density(table);
}

static bool cut_json_chunk(void *context, input *in, chunk *text)
{
    const row_border *border = context;
    text->end = in->end;
    for (const char *at = in->end; (size_t)(at - in->at) >= border->size; at--) {
        const char *start = at - border->size;
        if (*start == border->text[0] && memcmp(start, border->text, border->size) == 0) {
            text->end = start + border->row_offset;
            break;
        }
    }
    return true;
}

bool read_json(staged_table *table, input *in)
{
    row_border border = {"\n{", 2, 1};
    bool is_empty = in->finished && after_space(&(chunk){.end = in->end}, in->at) == in->end;
    if (is_empty && !table->options->schema)
        return REFUSE(table, "is empty; a table of no rows needs --schema");
    return read_chunks(table, in, &(chunk_format){cut_json_chunk, parse_json_chunk, &border}) &&
           check_type_options(table);
}
