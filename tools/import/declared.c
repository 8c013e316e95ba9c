#include "import/declared.h"

#include "import/column.h"
#include "text/parse.h"

static unsigned classes_taken_by_element(tcb_element element)
{
    switch (element) {
    case TCB_STRING: return SEEN_TEXT;
    case TCB_ENUM:
    case TCB_INT: return SEEN_INT;
    case TCB_BIGINT: return SEEN_ANY_INTEGER;
    case TCB_DOUBLE: return SEEN_INT | SEEN_BIGINT | SEEN_REAL | SEEN_ANY_MARK;
    case TCB_BOOL: return SEEN_BOOL;
    case TCB_UUID: return SEEN_UUID;
    case TCB_FLOAT: /* by way of a double it would be rounded twice */
    case TCB_UNKNOWN: break;
    }
    return 0;
}

unsigned classes_taken_by(tcb_type type)
{
    if (type.array)
        return 0;
    switch (type.logical) {
    case TCB_PLAIN: return classes_taken_by_element(type.element);
    case TCB_DATE: return SEEN_DATE;
    case TCB_DATETIME:
    case TCB_DATETIME_UTC: return SEEN_ANY_DATETIME;
    case TCB_TIMESPAN:
    case TCB_DECIMAL:
    case TCB_UINT64:
    case TCB_BYTES: break;
    }
    return 0;
}

static void put_value(staged_column *column, const tcb_value *value)
{
    tcb_ctype ctype = tcb_element_ctype(column->field.type.element);
    if (ctype == TCB_AS_I32 || ctype == TCB_AS_I64)
        items_put(&column->items, ITEM_NUMBER, ctype == TCB_AS_I32 ? value->i32 : value->i64);
    else if (ctype == TCB_AS_STRING)
        items_put_with(&column->items, (item){ITEM_TEXT, 0, (int64_t)value->string.size},
                       value->string.data);
    else
        items_put_with(&column->items, (item){ITEM_VALUE, 0, (int64_t)tcb_ctype_size(ctype)},
                       value);
}

/* Each put_ function below returns NULL, or why the text is no value of the column's type. This one
 * returns `otherwise` if the text is no local date at all. */
static const char *put_local_date(const staged_table *table, staged_column *column, profile *values,
                                  tcb_string text, const char *otherwise)
{
    int64_t day_first, month_first;
    bool as_day = scan_local_date(text, ORDER_DAY_FIRST, &day_first);
    bool as_month = scan_local_date(text, ORDER_MONTH_FIRST, &month_first);
    if (!as_day && !as_month)
        return otherwise;
    const char *problem = check_ticks(as_day ? day_first : month_first, column->field.type);
    if (problem)
        return problem;
    if (as_day != as_month && column->date_order == ORDER_UNKNOWN)
        column->date_order = as_day ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;

    if (column->date_order == ORDER_UNKNOWN && day_first != month_first) {
        remember_odd_value(values, table, text);
        values->seen |= SEEN_TWO_DATES;
        items_put_with(&column->items, (item){ITEM_TWO_DATES, 0, day_first}, &month_first);
        return NULL;
    }
    bool month_leads = column->date_order == ORDER_MONTH_FIRST;
    if (month_leads && !as_month)
        return "has the day first, but earlier dates or --date-order put the month first";
    if (!month_leads && !as_day)
        return "has the month first, but earlier dates or --date-order put the day first";
    put_value(column, &(tcb_value){.i64 = month_leads ? month_first : day_first});
    return NULL;
}

static const char *put_number(const staged_table *table, staged_column *column, profile *values,
                              const scanned_number *number, tcb_string text)
{
    tcb_value value;
    const char *problem = convert_number(number, column->field.type, &value);
    if (problem)
        return problem;
    values->seen |= class_of_mark(number) & SEEN_ANY_MARK;
    if (number_may_be_grouped(number))
        remember_odd_value(values, table, text);
    put_value(column, &value);
    return NULL;
}

static const char *put_field(staged_table *table, staged_column *column, profile *values,
                             const cell *field)
{
    tcb_type type = column->field.type;
    tcb_string trimmed = trim_spaces(field->text);
    if (is_number_type(type)) {
        /* A declared number may have a decimal comma between tabs too. */
        decimal_marks marks = !cell_is_csv(field) ? MARKS_POINT_ASSUMED
                              : table->marks == MARKS_POINT_ASSUMED && table->separator == '\t'
                                  ? MARKS_EITHER
                                  : table->marks;
        char ungrouped[UNGROUPED_SIZE];
        scanned_number number;
        if (scan_number_with(trimmed, marks, ungrouped, &number))
            return put_number(table, column, values, &number, trimmed);
        if (scan_number(trimmed, &number))
            return "is not a plain number with this file's decimal mark; see --decimal";
    }
    if (type.logical == TCB_BYTES)
        items_reserve(&table->scratch, field->text.size);
    tcb_value value;
    const char *problem = parse_value(field->text, type, &value, (char *)table->scratch.start);
    if (!problem)
        put_value(column, &value);
    else if (tcb_logical_is_time(type.logical) && type.logical != TCB_TIMESPAN)
        return put_local_date(table, column, values, trimmed, problem);
    return problem;
}

bool put_declared(staged_table *table, staged_column *column, profile *values, const cell *value)
{
    const char *problem = put_field(table, column, values, value);
    values->seen |= SEEN_DECLARED | (column->fast_classes & ~(unsigned)SEEN_ANY_MARK);
    return !problem ||
           REFUSE_CELL(table, column, "%s %s (the type is %s)", excerpt_of(value->text).text,
                       problem, tcb_type_name(column->field.type).text);
}
