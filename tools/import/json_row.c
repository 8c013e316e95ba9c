#include "import/column.h"
#include "import/fast_path.h"
#include "import/json.h"

/* Objects used as maps make a column of every key, and a table far larger than its text. */
enum { SPARSE_CELL_LIMIT = 1 << 28, SPARSE_RATIO = 1000 };

typedef struct object_reader {
    staged_table *table;
    staged_column *last_named;
} object_reader;

/* Where an object's members go: into the row, or into one place of the arrays of an owner. */
typedef struct place {
    const staged_column *parent; /* whose name comes before theirs, as in stats.hp; or NULL */
    staged_column *owner;
    size_t length, index;
} place;

static bool take_object(object_reader *json, const json_node *object, const place *where);

static cell cell_of(const object_reader *json, const json_node *node)
{
    cell value = cell_of_node(node);
    if (table_is_null_word(json->table, value.text))
        value.kind = CELL_JSON_NULL;
    return value;
}

static bool is_member_named(const staged_column *column, const staged_column *parent,
                            tcb_string name)
{
    size_t start = parent ? parent->name_size + 1 : 0;
    return column->name_size == start + name.size &&
           memcmp(column->name + start, name.data, name.size) == 0 &&
           (!parent || (column->name[start - 1] == '.' &&
                        memcmp(column->name, parent->name, parent->name_size) == 0));
}

static staged_column *look_up_member(staged_table *table, const staged_column *parent,
                                     tcb_string name)
{
    if (!is_utf8(name) || memchr(name.data, 0, name.size)) {
        set_failure(&table->failure,
                    "line %zu: the name %s is not UTF-8 without NUL; " ENCODING_ADVICE, table->line,
                    excerpt_of(name).text);
        return NULL;
    }
    size_t start = parent ? parent->name_size + 1 : 0;
    items_reserve(&table->scratch, start + name.size);
    char *path = (char *)table->scratch.start;
    if (parent) {
        memcpy(path, parent->name, parent->name_size);
        path[parent->name_size] = '.';
    }
    memcpy(path + start, name.data, name.size);
    path[start + name.size] = '\0';
    staged_column *column = table_find(table, path);
    return column ? column : table_add_column(table, path);
}

/* Rows mostly name their members in one order, which spares the lookup. */
static staged_column *member_column(object_reader *json, const staged_column *parent,
                                    tcb_string name)
{
    staged_column *before = json->last_named, *column = before ? before->successor : NULL;
    if (!column || !is_member_named(column, parent, name))
        column = look_up_member(json->table, parent, name);
    if (before)
        before->successor = column;
    return json->last_named = column;
}

/* A declared member has an empty array wherever its owner has, even if no object ever names it. */
static bool adopt_declared_members(staged_table *table, staged_column *owner)
{
    size_t size = owner->name_size;
    for (size_t i = 0; i < table->schema_count; i++) {
        staged_column *column = table->columns[i];
        if (column->field.type.array && !column->owner &&
            strncmp(column->name, owner->name, size) == 0 && column->name[size] == '.' &&
            !column_adopt(table, owner, column))
            return false;
    }
    return true;
}

static bool refuse_repeat(staged_table *table, const staged_column *column)
{
    return REFUSE_CELL(table, column, "the name is repeated");
}

/* Gives a member an array in this row, with absent elements until `left` are left. */
static bool pad_member(staged_table *table, staged_column *member, size_t length, size_t left)
{
    if (member->rows <= table->rows && !column_open_array(table, member, length))
        return false;
    if (member->elements_left < left)
        return refuse_repeat(table, member);
    return column_skip_elements(table, member, member->elements_left - left);
}

/* NOLINTBEGIN(misc-no-recursion): the parser has limited the depth of the tree. */
static bool take_array(object_reader *json, staged_column *column, const json_node *array)
{
    staged_table *table = json->table;
    place inside = {column, column, array->length, 0};
    if (column->origin == COLUMN_UNDECLARED && !column->has_arrays &&
        !adopt_declared_members(table, column))
        return false;
    if (!column_open_array(table, column, inside.length))
        return false;
    for (const json_node *element = array + 1; inside.index < inside.length;
         inside.index++, element = node_after(element)) {
        if (element->kind == NODE_OBJECT && column->origin != COLUMN_DECLARED) {
            column->is_optional |= element->length > 0;
            if (!column_skip_elements(table, column, 1) || !take_object(json, element, &inside))
                return false;
        } else if (!add_known_element(table, column, element)) {
            cell value = cell_of(json, element);
            if (!column_add_element(table, column, &value))
                return false;
        }
    }
    for (staged_column *member = column->first_member; member; member = member->next_member)
        if (!pad_member(table, member, inside.length, 0))
            return false;
    return true;
}

static bool take_element_member(object_reader *json, staged_column *column, const json_node *node,
                                const place *where)
{
    staged_table *table = json->table;
    if (!column->owner && !column_adopt(table, where->owner, column))
        return false;
    if (column->owner != where->owner)
        return refuse_repeat(table, column);
    cell element = cell_of(json, node);
    return pad_member(table, column, where->length, where->length - where->index) &&
           column_add_element(table, column, &element);
}

static bool take_member(object_reader *json, staged_column *column, const json_node *node,
                        const place *where)
{
    staged_table *table = json->table;
    bool is_declared = column->origin == COLUMN_DECLARED;
    if (node->kind == NODE_OBJECT && !is_declared) {
        column->is_optional |= node->length > 0;
        return take_object(json, node, &(place){column, where->owner, where->length, where->index});
    }
    if (where->owner)
        return take_element_member(json, column, node, where);
    if (column->rows > table->rows)
        return refuse_repeat(table, column);
    if (add_known_value(table, column, node))
        return true;
    if (node->kind == NODE_ARRAY && (!is_declared || column->field.type.array))
        return take_array(json, column, node);
    cell scalar = cell_of(json, node);
    return scalar.kind == CELL_JSON_NULL || column_add(table, column, &scalar);
}

static bool take_object(object_reader *json, const json_node *object, const place *where)
{
    uint64_t number = ++json->table->object_count;
    json->table->member_count += object->length;
    for (const json_node *node = object + 1; node < node_after(object); node = node_after(node)) {
        staged_column *column = member_column(json, where->parent, node->name);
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

bool check_density(staged_table *table)
{
    uint64_t cells = (uint64_t)table->rows * table->column_count;
    if (table->options->schema || table->is_fork || cells < SPARSE_CELL_LIMIT ||
        cells / SPARSE_RATIO <= table->member_count)
        return true;
    return REFUSE(table,
                  "line %zu: %zu columns are over the limit for so few values; are keys used as "
                  "data? Declaring such an object as a string with --type keeps it as text",
                  table->line, table->column_count);
}

bool add_json_row(staged_table *table, const json_node *object, staged_column **last_named)
{
    object_reader json = {table, *last_named};
    if (!take_object(&json, object, &(place){0}))
        return false;
    *last_named = json.last_named;
    for (size_t i = 0; i < table->schema_count; i++)
        if (!column_check_presence(table, table->columns[i]))
            return false;
    if (table->options->keeps_lines)
        table_mark_line(table, table->rows, table->line);
    table->rows++;
    return true;
}
