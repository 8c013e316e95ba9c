#include "import/fork.h"

#include "import/column.h"

/* So many values tell whether a column of strings looks meant for another type. */
enum { ENOUGH_TO_PROFILE = 1024 };

static staged_column *counterpart(const staged_table *fork, const staged_column *column)
{
    return column ? fork->columns[column->position] : NULL;
}

static void fork_column(const staged_table *fork, const staged_column *column)
{
    staged_column *copy = counterpart(fork, column);
    item_buffer items = {copy->items.start, copy->items.start, copy->items.end};
    char *name = copy->name;
    staged_column *successor = copy->successor;
    *copy = *column;
    copy->items = items;
    copy->name = name;
    copy->successor = successor;
    copy->pieces = (piece_list){0};
    copy->rows = copy->absent_rows = copy->scalars.texts = copy->elements.texts = 0;
    copy->last_object = 0;
    copy->owner = counterpart(fork, column->owner);
    copy->first_member = counterpart(fork, column->first_member);
    copy->next_member = counterpart(fork, column->next_member);
}

staged_table *fork_table(const staged_table *table, staged_table *fork)
{
    if (!fork) {
        fork = table_create(table->options);
        fork->is_fork = true;
        fork->separator = table->separator;
        fork->marks = table->marks;
        fork->never_null = table->never_null;
    }
    while (fork->column_count < table->column_count)
        table_append_column(fork, table->columns[fork->column_count]->name);
    for (size_t i = 0; i < table->column_count; i++)
        fork_column(fork, table->columns[i]);
    fork->rows = fork->line = fork->line_mark_count = 0;
    fork->member_count = 0;
    memset(fork->noted, 0, sizeof fork->noted);
    fork->position = fork->start_position = table->position;
    fork->adoptions = table->adoptions;
    return fork;
}

/* Whether what was found adds nothing, or at least no odd value whose line would be needed. Once
 * there is text, no other class changes the type. */
static bool covers(const profile *known, const profile *found)
{
    return known->seen & SEEN_TEXT || !(found->seen & ~known->seen) ||
           (known->seen && !known->odd_line &&
            type_for(known->seen | found->seen).element != TCB_STRING);
}

static bool knows_all_of(const staged_column *column, const staged_column *copy)
{
    return covers(&column->scalars, &copy->scalars) && covers(&column->elements, &copy->elements) &&
           column->has_arrays >= copy->has_arrays &&
           (copy->date_order == ORDER_UNKNOWN || copy->date_order == column->date_order);
}

bool can_join(const staged_table *table, const staged_table *fork)
{
    json_position at = table->position, start = fork->start_position;
    if (at.phase != start.phase || at.depth != start.depth || at.path_offset != start.path_offset ||
        table->adoptions != fork->adoptions)
        return false;
    for (size_t i = 0; i < fork->column_count; i++)
        if (!knows_all_of(table->columns[i], fork->columns[i]))
            return false;
    return true;
}

static void add_profile(profile *known, const profile *found)
{
    known->seen |= found->seen;
    known->texts += found->texts;
}

/* Counts the fork's rows as the column's, and leaves the absent rows before them as its items. */
static void join_column(staged_column *column, const staged_column *copy, size_t first_row)
{
    column->is_optional |= copy->is_optional;
    if (copy->rows == 0)
        return;
    column_reach_row(column, first_row);
    column->rows += copy->rows;
    column->absent_rows += copy->absent_rows;
    column->has_absent_elements |= copy->has_absent_elements;
    column->spellings |= copy->spellings;
    add_profile(&column->elements, &copy->elements);
    if (!column->is_text)
        add_profile(&column->scalars, &copy->scalars);
}

static void join_counts(staged_table *table, const staged_table *fork)
{
    for (size_t i = 0; i < fork->line_mark_count; i++)
        table_mark_line(table, table->rows + fork->line_marks[i].row,
                        table->line + fork->line_marks[i].line);
    for (size_t sort = 0; sort < LINE_SORT_COUNT; sort++)
        count_occurrences(&table->noted[sort], fork->noted[sort].count,
                          table->line + fork->noted[sort].first_line);
    table->rows += fork->rows;
    table->line += fork->line;
    table->member_count += fork->member_count;
    table->position = fork->position;
}

static void store_items(staged_table *table, staged_column *column, const item_buffer *more)
{
    size_t size = items_size(&column->items), more_size = items_size(more);
    if (size + more_size == 0)
        return;
    uint8_t *piece = store_add(&table->store, &column->pieces, size + more_size);
    if (size)
        memcpy(piece, column->items.start, size);
    if (more_size)
        memcpy(piece + size, more->start, more_size);
    column->items.at = column->items.start;
}

static bool spill(staged_table *table)
{
    tcb_error error;
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < table->column_count && status == TCB_OK; i++)
        status = store_spill(&table->store, &table->columns[i]->pieces, &error);
    return check_store(table, status, &error);
}

bool join_chunk(staged_table *table, staged_table *parsed)
{
    for (size_t i = 0; i < parsed->column_count; i++) {
        staged_column *column = table->columns[i];
        if (parsed->is_fork)
            join_column(column, parsed->columns[i], table->rows);
        store_items(table, column,
                    parsed->is_fork ? &parsed->columns[i]->items : &(item_buffer){0});
        if (!column->is_text) {
            column->profiled_rows = column->rows - column->absent_rows;
            column->is_text =
                column->scalars.seen & SEEN_TEXT && column->profiled_rows >= ENOUGH_TO_PROFILE;
        }
    }
    if (parsed->is_fork)
        join_counts(table, parsed);
    return !table->store.limit || table->store.held <= table->store.limit || spill(table);
}
