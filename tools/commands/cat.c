/* tcb cat: the chosen rows. */
#include "cli/row_choice.h"
#include "commands/commands.h"
#include "print/rows.h"

static bool print_batch(row_printer *printer, const row_batch *batch)
{
    if (!batch->chosen)
        return print_range(printer, batch->rows);
    /* Each call of the printer has a cost for every column, so it gets full lists. */
    uint32_t rows[2 * BATCH_ROWS];
    size_t listed = 0;
    for (size_t done = 0, step; done < batch->rows.count; done += step) {
        step = smaller(batch->rows.count - done, BATCH_ROWS);
        size_t found = tcb_bitmap_list(batch->chosen + done / 8, batch->rows.first + done, step,
                                       rows + listed);
        if (listed + found > BATCH_ROWS) {
            if (!print_listed(printer, rows, listed))
                return false;
            memmove(rows, rows + listed, found * sizeof *rows);
            listed = 0;
        }
        listed += found;
    }
    return print_listed(printer, rows, listed);
}

static bool print_table(const table_source *source, const arguments *args)
{
    row_choice *choice = choice_open(source, args);
    row_printer *printer = printer_open(source, args);
    const tcb_table *part = source->table;
    row_batch batch;
    tcb_error error;
    tcb_status status = TCB_OK;
    bool ok = true;
    while (ok && (status = choice_next(choice, &batch, &error)) == TCB_OK) {
        if (batch.part != part)
            printer_use_part(printer, part = batch.part);
        ok = print_batch(printer, &batch);
    }
    ok = ok && succeeded(status, source->label, &error);
    printer_close(printer, ok);
    choice_close(choice);
    return ok;
}

bool run_cat(const arguments *args)
{
    return with_source(args, print_table);
}
