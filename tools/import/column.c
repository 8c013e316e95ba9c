#include "import/column.h"

#include "import/infer.h"

void column_reach_row(draft_column *column, size_t row)
{
    if (column->rows >= row)
        return;
    tape_put(&column->values, ITEM_ABSENT, (int64_t)(row - column->rows));
    column->absent_rows += row - column->rows;
    column->rows = row;
}

void survey_remember(survey *values, const draft *table, tcb_string text)
{
    if (values->odd_line)
        return;
    values->odd_line = table->line;
    values->odd = excerpt_of(text);
    values->advice = advice_for(text);
}

static void survey_add(survey *values, const draft *table, unsigned seen, tcb_string text)
{
    values->texts += seen == SEEN_TEXT;
    if (values->seen & seen)
        return;
    values->seen |= seen;
    if (values->seen != SEEN_NON_FINITE && values->seen != SEEN_ARRAY_TEXT &&
        type_for(values->seen).element == TCB_STRING)
        survey_remember(values, table, text);
}

/* Whether a CSV field is a JSON array of plain values. It stays text on the tape, because a later
 * field may be no array. */
static bool survey_array_text(draft *table, draft_column *column, tcb_string text)
{
    if (column->scalars.seen & ~(unsigned)SEEN_ARRAY_TEXT || !parse_json_array(&table->array, text))
        return false;
    const json_node *array = table->array.nodes;
    for (const json_node *node = array + 1; node < node_after(array); node = node_after(node)) {
        if (node->kind == NODE_NULL) {
            column->has_absent_elements = true;
            continue;
        }
        unsigned seen = class_of(&(cell){node->text, cell_of_node(node).kind}, false);
        survey_add(&column->elements, table, seen, node->text);
        if (seen == SEEN_TEXT && node->kind != NODE_STRING)
            return false;
    }
    return true;
}

static bool check_encoding(const draft *table, const draft_column *column, const cell *value)
{
    return is_utf8(value->text) ||
           REFUSE_CELL(table, column, "%s shows that the file is not UTF-8; %s",
                       excerpt_of(value->text).text, ENCODING_ADVICE);
}

static bool store_inferred(draft *table, draft_column *column, survey *values, const cell *value)
{
    reading result;
    classify(value, table->separator == ';', &result);
    if (result.is_past_64_bits && value->kind == CELL_JSON_WORD)
        return REFUSE_CELL(table, column,
                           "%s does not fit in 64 bits; declare the column as a string or a double "
                           "with --schema",
                           excerpt_of(value->text).text);
    if (result.seen == SEEN_TEXT && !check_encoding(table, column, value))
        return false;
    if (result.seen == SEEN_TEXT && cell_is_csv(value) &&
        survey_array_text(table, column, value->text))
        result.seen = SEEN_ARRAY_TEXT;
    survey_add(values, table, result.seen, value->text);
    tape_put_with(&column->values, result.head.kind, result.head.number,
                  result.head.kind == ITEM_TEXT ? (const void *)value->text.data : result.extra,
                  item_extra_size(result.head));
    return true;
}

static bool store(draft *table, draft_column *column, survey *values, const cell *value)
{
    if (column->origin == COLUMN_INFERRED)
        return store_inferred(table, column, values, value);
    if (!check_encoding(table, column, value))
        return false;
    if (column->origin == COLUMN_DECLARED)
        return store_declared(table, column, values, value);
    return REFUSE_CELL(table, column,
                       "the schema has no such column, so %s would be lost; add it to the schema",
                       excerpt_of(value->text).text);
}

static bool add_array_text(draft *table, draft_column *column, tcb_string text)
{
    if (!parse_json_array(&table->array, text))
        return check_encoding(table, column, &(cell){text, CELL_BARE}) &&
               REFUSE_CELL(table, column, "%s is not a JSON array, such as [1,2] or [\"a\",null]",
                           excerpt_of(text).text);
    const json_node *array = table->array.nodes;
    bool done = column_open_array(table, column, array->length);
    for (const json_node *node = array + 1; done && node < node_after(array);
         node = node_after(node))
        done = column_add_element(table, column, &(cell){node->text, cell_of_node(node).kind});
    return done;
}

static bool refuse_mixture(const draft *table, const draft_column *column)
{
    return REFUSE_CELL(table, column,
                       "some rows have arrays and others single values; declare the column as a "
                       "string with --schema to keep both as text");
}

bool column_add(draft *table, draft_column *column, const cell *value)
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
    column_start_row(column, table->rows);
    return store(table, column, &column->scalars, value);
}

static void put_array(draft_column *column, size_t row, size_t length)
{
    column_start_row(column, row);
    tape_put(&column->values, ITEM_ARRAY, (int64_t)length);
    column->has_arrays = true;
    column->elements_left = length;
}

static void put_absent_elements(draft_column *column, size_t count)
{
    if (count == 0)
        return;
    tape_put(&column->values, ITEM_ABSENT, (int64_t)count);
    column->has_absent_elements = true;
    column->elements_left -= count;
}

bool column_open_array(draft *table, draft_column *column, size_t length)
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

bool column_skip_elements(draft *table, draft_column *column, size_t count)
{
    tcb_type wider = column->field.type;
    if (count && column->origin == COLUMN_DECLARED && !wider.element_nullable) {
        wider.element_nullable = true;
        return REFUSE_CELL(table, column,
                           "an element is null; to allow that, declare the type as %s",
                           tcb_type_name(wider).text);
    }
    put_absent_elements(column, count);
    return true;
}

bool column_add_element(draft *table, draft_column *column, const cell *value)
{
    if (value->kind == CELL_JSON_NULL)
        return column_skip_elements(table, column, 1);
    column->elements_left--;
    return store(table, column, &column->elements, value);
}

static void skip_items(const tape *values, tape_reader *reader, size_t count)
{
    while (count) {
        item head = tape_take(values, reader);
        tape_take_extra(reader, item_extra_size(head));
        count -= head.kind == ITEM_ABSENT ? (size_t)head.number : 1;
    }
}

void column_adopt(const draft *table, draft_column *owner, draft_column *member)
{
    member->owner = owner;
    member->next_member = owner->first_member;
    owner->first_member = member;
    if (member->origin != COLUMN_INFERRED || member->scalars.seen)
        return;
    tape_reader reader = {0};
    for (size_t row = 0; row < table->rows;) {
        item head = tape_take(&owner->values, &reader);
        size_t count = (size_t)head.number;
        if (head.kind == ITEM_ABSENT) {
            row += count;
            continue;
        }
        skip_items(&owner->values, &reader, count);
        if (row >= member->rows) {
            put_array(member, row, count);
            put_absent_elements(member, count);
        }
        row++;
    }
}
