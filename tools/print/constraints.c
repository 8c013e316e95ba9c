#include "print/constraints.h"

#include <inttypes.h>
#include <stdlib.h>

#include "print/quoting.h"

enum { MOST_SHOWN_BYTES = 120 };

const char *const constraint_kinds[] = {[TCB_CONSTRAINT_INDEX] = "index",
                                        [TCB_CONSTRAINT_UNIQUE] = "unique",
                                        [TCB_CONSTRAINT_REF] = "ref"};

void put_constraint_line(output *out, const tcb_table *table, const tcb_constraint *constraint)
{
    put_formatted(out, "@%s", constraint_kinds[constraint->kind]);
    for (size_t i = 0; i < constraint->count; i++) {
        put_char(out, i ? ',' : ' ');
        put_schema_name(out, tcb_column_name(tcb_column_by_tag(table, constraint->tags[i])), ",");
    }
    if (constraint->kind == TCB_CONSTRAINT_REF) {
        put_char(out, ' ');
        put_schema_name(out, constraint->table, ".,");
        put_char(out, '.');
        put_schema_name(out, constraint->column, "");
    }
    put_char(out, '\n');
}

static void put_named_value(output *text, const tcb_column *column, size_t item)
{
    const tcb_column *values = tcb_column_type(column).array ? tcb_column_elements(column) : column;
    tcb_type type = tcb_column_type(values);
    tcb_value value;
    put_text(text, tcb_column_name(column));
    if (tcb_get(values, tcb_element_ctype(type.element), item, &value, NULL) != TCB_OK)
        return;
    bool is_long = type.element == TCB_STRING && value.string.size > MOST_SHOWN_BYTES;
    if (is_long)
        value.string.size = MOST_SHOWN_BYTES;
    put_char(text, ' ');
    put_json_value(text, type, &value, (quoting){.terminal = true});
    put_text(text, is_long ? "..." : "");
}

char *describe_breach(const tcb_table *table, const tcb_breach *breach)
{
    const tcb_constraint *constraint = breach->constraint;
    output text = {0};
    for (size_t i = 0; i < constraint->count; i++) {
        put_text(&text, i ? ", " : "");
        put_named_value(&text, tcb_column_by_tag(table, constraint->tags[i]), breach->element);
    }
    if (breach->reason)
        put_formatted(&text, " refers to %s.%s: %s", constraint->table, constraint->column,
                      breach->reason);
    else if (constraint->kind == TCB_CONSTRAINT_REF)
        put_formatted(&text, " is not in %s.%s", constraint->table, constraint->column);
    else
        put_text(&text, " is repeated");
    put_char(&text, '\0');
    return text.data;
}

typedef struct checked_table {
    const tcb_dataset *dataset;
    const char *label;
} checked_table;

static void report_with_row(void *context, const tcb_breach *breach)
{
    const checked_table *checked = context;
    const tcb_dataset *dataset = checked->dataset;
    char *words = describe_breach(tcb_dataset_part(dataset, breach->part), breach);
    uint64_t row = tcb_dataset_first_row(dataset, breach->part) + breach->row;
    if (breach->reason)
        report(checked->label, "%s", words);
    else if (breach->first_row == TCB_NO_ROW)
        report(checked->label, "row %" PRIu64 ": %s", row, words);
    else
        report(checked->label, "row %" PRIu64 ": %s from row %" PRIu64, row, words,
               tcb_dataset_first_row(dataset, breach->first_part) + breach->first_row);
    free(words);
}

bool check_constraints(const tcb_catalog *catalog, const tcb_dataset *dataset, const char *label)
{
    tcb_error error;
    tcb_status status = tcb_dataset_check_constraints(catalog, dataset, report_with_row,
                                                      &(checked_table){dataset, label}, &error);
    return status != TCB_ERR_DUPLICATE && status != TCB_ERR_NOT_FOUND &&
           succeeded(status, label, &error);
}
