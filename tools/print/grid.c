#include "print/grid.h"

#include <stdlib.h>

enum { PAGE_CELLS = 1 << 16, COLUMN_GAP = 2 };

typedef struct grid_cell {
    size_t start;
    size_t size;
    size_t width;
} grid_cell;

static size_t cells_held(const grid *table)
{
    return table->cells.size / sizeof(grid_cell);
}

static grid_cell cell_at(const grid *table, size_t index)
{
    grid_cell cell;
    memcpy(&cell, table->cells.data + index * sizeof cell, sizeof cell);
    return cell;
}

/* How many bytes at the start are their own glyphs, and sure not to be cut. */
static size_t plain_front(tcb_string text)
{
    size_t size = 0, most = smaller(text.size, GRID_CELL_WIDTH - 1);
    while (size < most && text.data[size] >= ' ' && text.data[size] <= '~')
        size++;
    return size;
}

static void hold_cell(grid *table, tcb_string text)
{
    size_t plain = plain_front(text);
    grid_cell cell = {table->text.size, plain, plain};
    put_bytes(&table->text, text.data, plain);
    text = (tcb_string){text.data + plain, text.size - plain};
    while (text.size) {
        glyph shown = take_glyph(&text);
        size_t shown_width = glyph_width(&shown);
        bool room_for_ellipsis = text.size > 0;
        if (cell.width + shown_width + room_for_ellipsis > GRID_CELL_WIDTH ||
            cell.size + shown.size > GRID_CELL_BYTES) {
            shown = (glyph){"…", sizeof "…" - 1};
            shown_width = 1;
            text.size = 0;
        }
        put_bytes(&table->text, shown.bytes, shown.size);
        cell.size += shown.size;
        cell.width += shown_width;
    }
    size_t *width = &table->widths[table->next_column];
    if (++table->next_column == table->columns)
        table->next_column = 0;
    if (cell.width > *width) {
        *width = cell.width;
        table->needs_headings = true;
    }
    put_bytes(&table->cells, &cell, sizeof cell);
}

static void put_repeated(char byte, size_t count)
{
    memset(output_room(&standard_output, count), byte, count);
    standard_output.size += count;
}

static void print_row(const grid *table, size_t first_cell)
{
    size_t owed = 0; /* spaces, which are left out at the end of the line */
    for (size_t column = 0; column < table->columns; column++) {
        grid_cell cell = cell_at(table, first_cell + column);
        size_t padding = table->widths[column] - cell.width;
        size_t before = table->headings[column].numeric ? padding : 0;
        owed += before;
        if (cell.size) {
            put_repeated(' ', owed);
            put_bytes(&standard_output, table->text.data + cell.start, cell.size);
            owed = 0;
        }
        owed += padding - before + COLUMN_GAP;
    }
    put_char(&standard_output, '\n');
}

static void print_headings(const grid *table)
{
    put_repeated('\n', table->has_printed);
    print_row(table, 0);
    for (size_t column = 0; column < table->columns; column++) {
        put_repeated(' ', column ? COLUMN_GAP : 0);
        put_repeated('-', table->widths[column]);
    }
    put_char(&standard_output, '\n');
}

static void print_page(grid *table)
{
    if (table->needs_headings)
        print_headings(table);
    table->needs_headings = false;
    table->has_printed = true;
    for (size_t cell = table->columns; cell + table->columns <= cells_held(table);
         cell += table->columns)
        print_row(table, cell);
    grid_cell last_heading = cell_at(table, table->columns - 1);
    table->text.size = last_heading.start + last_heading.size;
    table->cells.size = table->columns * sizeof last_heading;
}

void grid_start(grid *table, const heading *headings, size_t columns)
{
    *table = (grid){headings, columns, .widths = allocate(columns, sizeof(size_t))};
    for (size_t i = 0; i < columns; i++)
        hold_cell(table, string_of(headings[i].name));
}

void grid_add(grid *table, tcb_string text)
{
    hold_cell(table, text);
    if (cells_held(table) >= PAGE_CELLS && table->next_column == 0)
        print_page(table);
}

void grid_finish(grid *table)
{
    if (table->columns)
        print_page(table);
    free(table->widths);
    free(table->text.data);
    free(table->cells.data);
}
