#include "import/column.h"

#include "import/declared.h"

enum { LARGEST_BACKFILL_PIECE = 1 << 18 };

static void start_row(staged_column *column, size_t row)
{
    column_reach_row(column, row);
    column->rows++;
}

void remember_odd_value(profile *values, const staged_table *table, tcb_string text)
{
    if (values->odd_line)
        return;
    values->odd_line = table->line;
    values->odd = excerpt_of(text);
    values->advice = advice_for(text, table->marks);
}

static void add_to_profile(profile *values, const staged_table *table, unsigned seen,
                           tcb_string text)
{
    values->texts += seen == SEEN_TEXT;
    if (values->seen & seen)
        return;
    values->seen |= seen;
    if (type_for(values->seen).element != TCB_STRING)
        values->odd_line = 0; /* 1e3 is a code only until 1.5 follows */
    else if (values->seen != SEEN_NON_FINITE && values->seen != SEEN_ARRAY_TEXT)
        remember_odd_value(values, table, text);
}

/* Whether a CSV field is a JSON array of plain values. Its item stays text, because a later
 * field may be no array. */
static bool profile_array_text(staged_table *table, staged_column *column, tcb_string text)
{
    if (column->scalars.seen & ~(unsigned)SEEN_ARRAY_TEXT || !parse_json_array(&table->array, text))
        return false;
    const json_node *array = table->array.nodes;
    for (const json_node *node = array + 1; node < node_after(array); node = node_after(node)) {
        if (node->kind == NODE_NULL) {
            column->has_absent_elements = true;
            continue;
        }
        cell element = cell_of_node(node);
        unsigned seen = class_of(&element, MARKS_POINT_ASSUMED);
        add_to_profile(&column->elements, table, seen, node->text);
        if (seen == SEEN_TEXT && node->kind != NODE_STRING)
            return false;
    }
    return true;
}

static bool check_encoding(staged_table *table, const staged_column *column, const cell *value)
{
    return is_utf8(value->text) ||
           REFUSE_CELL(table, column, "%s shows that the file is not UTF-8; %s",
                       excerpt_of(value->text).text, ENCODING_ADVICE);
}

static bool put_inferred(staged_table *table, staged_column *column, profile *values,
                         const cell *value)
{
    classified result;
    classify(value, table->marks, &result);
    if (result.is_past_64_bits && value->kind == CELL_JSON_WORD)
        return REFUSE_CELL(table, column,
                           "%s does not fit in 64 bits; declare the column as a string or a double "
                           "with --type",
                           excerpt_of(value->text).text);
    if (result.seen == SEEN_TEXT && !check_encoding(table, column, value))
        return false;
    if (result.seen == SEEN_TEXT && cell_is_csv(value) &&
        profile_array_text(table, column, value->text))
        result.seen = SEEN_ARRAY_TEXT;
    if (!column->is_text)
        add_to_profile(values, table, result.seen, value->text);
    column->spellings |= result.spellings;
    items_put_with(&column->items, result.head,
                   result.head.kind == ITEM_TEXT ? (const void *)value->text.data : &result.uuid);
    return true;
}

static bool put_cell(staged_table *table, staged_column *column, profile *values, const cell *value)
{
    if (column->origin == COLUMN_INFERRED)
        return put_inferred(table, column, values, value);
    if (!check_encoding(table, column, value))
        return false;
    if (column->origin == COLUMN_DECLARED)
        return put_declared(table, column, values, value);
    return REFUSE_CELL(table, column,
                       "the schema has no such column, so %s would be lost; add it to the schema",
                       excerpt_of(value->text).text);
}

static bool add_array_text(staged_table *table, staged_column *column, tcb_string text)
{
    if (!parse_json_array(&table->array, text))
        return check_encoding(table, column, &(cell){text, CELL_BARE}) &&
               REFUSE_CELL(table, column, "%s is not a JSON array, such as [1,2] or [\"a\",null]",
                           excerpt_of(text).text);
    const json_node *array = table->array.nodes;
    bool done = column_open_array(table, column, array->length);
    for (const json_node *node = array + 1; done && node < node_after(array);
         node = node_after(node)) {
        cell element = cell_of_node(node);
        done = column_add_element(table, column, &element);
    }
    return done;
}

static bool refuse_mixture(staged_table *table, const staged_column *column)
{
    return REFUSE_CELL(table, column,
                       "some rows have arrays and others single values; declare the column as a "
                       "string with --type to keep both as text");
}

bool column_add(staged_table *table, staged_column *column, const cell *value)
{
    if (column->origin != COLUMN_INFERRED) {
        tcb_type type = column->field.type;
        /* Only a string can be empty; programs that quote every field write "" for the rest. */
        if ((type.element != TCB_STRING || type.array) && trim_spaces(value->text).size == 0)
            return true;
        if (type.array)
            return add_array_text(table, column, value->text);
    } else if (column->has_arrays) {
        return refuse_mixture(table, column);
    }
    start_row(column, table->rows);
    return put_cell(table, column, &column->scalars, value);
}

bool column_check_presence(staged_table *table, const staged_column *column)
{
    return !column->is_required || column->rows > table->rows ||
           REFUSE_CELL(table, column, "the value is absent; to allow that, declare the type as %s?",
                       tcb_type_name(column->field.type).text);
}

static void put_array(staged_column *column, size_t row, size_t length)
{
    start_row(column, row);
    items_put(&column->items, ITEM_ARRAY, (int64_t)length);
    column->has_arrays = true;
    column->elements_left = length;
}

static void put_absent_elements(staged_column *column, size_t count)
{
    if (count == 0)
        return;
    items_put(&column->items, ITEM_ABSENT, (int64_t)count);
    column->has_absent_elements = true;
    column->elements_left -= count;
}

bool column_open_array(staged_table *table, staged_column *column, size_t length)
{
    tcb_type type = column->field.type;
    if (column->origin == COLUMN_DECLARED &&
        (!type.array || (type.fixed_length && length != type.fixed_length)))
        return REFUSE_CELL(table, column, "an array of %zu does not fit the type %s", length,
                           tcb_type_name(type).text);
    if (column->scalars.seen)
        return refuse_mixture(table, column);
    put_array(column, table->rows, length);
    return true;
}

bool column_skip_elements(staged_table *table, staged_column *column, size_t count)
{
    tcb_type wider = column->field.type;
    if (count && column->origin == COLUMN_DECLARED && !wider.element_nullable &&
        !column->infers_absence) {
        wider.element_nullable = true;
        return REFUSE_CELL(table, column,
                           "an element is null; to allow that, declare the type as %s",
                           tcb_type_name(wider).text);
    }
    put_absent_elements(column, count);
    return true;
}

bool column_add_element(staged_table *table, staged_column *column, const cell *value)
{
    if (value->kind == CELL_JSON_NULL)
        return column_skip_elements(table, column, 1);
    column->elements_left--;
    return put_cell(table, column, &column->elements, value);
}

/* Copies the lengths of an owner's earlier arrays to a member. */
typedef struct backfill {
    staged_table *table;
    staged_column *member;
    size_t row;
} backfill;

static void skip_elements(const uint8_t **at, size_t count)
{
    while (count) {
        item head = take_item(at);
        *at += item_extra_size(head);
        count -= head.kind == ITEM_ABSENT ? (size_t)head.number : 1;
    }
}

static tcb_status backfill_piece(void *context, const uint8_t *at, const uint8_t *end,
                                 tcb_error *error)
{
    backfill *fill = context;
    staged_column *member = fill->member;
    while (at < end && fill->row < fill->table->rows) {
        item head = take_item(&at);
        size_t count = (size_t)head.number;
        if (head.kind == ITEM_ABSENT) {
            fill->row += count;
            continue;
        }
        skip_elements(&at, count);
        if (fill->row >= member->rows) {
            put_array(member, fill->row, count);
            put_absent_elements(member, count);
        }
        fill->row++;
    }
    /* What the owner had to spill, the member has no room for either. */
    item_store *store = &fill->table->store;
    size_t size = items_size(&member->items);
    if (!store->file.is_open || size < LARGEST_BACKFILL_PIECE)
        return TCB_OK;
    member->items.at = member->items.start;
    tcb_status status = store_spill(store, &member->pieces, error);
    return status == TCB_OK ? store_write(store, &member->pieces, member->items.start, size, error)
                            : status;
}

bool column_adopt(staged_table *table, staged_column *owner, staged_column *member)
{
    if (table->is_fork)
        return false;
    table->adoptions++;
    member->owner = owner;
    member->next_member = owner->first_member;
    owner->first_member = member;
    if (table->options->schema || member->scalars.seen)
        return true;
    backfill fill = {table, member, 0};
    tcb_error error;
    tcb_status status = store_walk(&table->store, &owner->pieces, backfill_piece, &fill, &error);
    if (status == TCB_OK)
        status = backfill_piece(&fill, owner->items.start, owner->items.at, &error);
    return check_store(table, status, &error);
}
