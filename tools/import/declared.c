/* Values of declared types, where the file's habits matter: decimal commas and orders of dates. */
#include "import/column.h"
#include "import/infer.h"
#include "text/parse.h"

/* The classes of value that need no more checks in a column of this type. */
static unsigned classes_like(tcb_type type)
{
    switch (type.element) {
    case TCB_STRING: return type.logical == TCB_PLAIN ? SEEN_TEXT : SEEN_OTHER;
    case TCB_ENUM:
    case TCB_INT:
    case TCB_DOUBLE: return SEEN_INT;
    case TCB_BIGINT: return type.logical == TCB_PLAIN ? SEEN_ANY_INTEGER : SEEN_OTHER;
    default: return SEEN_OTHER;
    }
}

static const char *store_value(draft_column *column, survey *values, const tcb_value *value)
{
    tcb_type type = column->field.type;
    tcb_ctype ctype = tcb_element_ctype(type.element);
    bool is_integer = ctype == TCB_AS_I32 || ctype == TCB_AS_I64;
    values->seen |= classes_like(type);
    values->texts += ctype == TCB_AS_STRING;
    if (is_integer)
        tape_put(&column->values, ITEM_INTEGER, ctype == TCB_AS_I32 ? value->i32 : value->i64);
    else if (ctype == TCB_AS_STRING)
        tape_put_text(&column->values, value->string);
    else
        tape_put_with(&column->values, ITEM_VALUE, (int64_t)tcb_ctype_size(ctype), value,
                      tcb_ctype_size(ctype));
    return NULL;
}

/* Returns `otherwise` if it is no such date. */
static const char *store_local_date(const draft *table, draft_column *column, survey *values,
                                    tcb_string text, const char *otherwise)
{
    int64_t day_first, month_first;
    bool as_day = scan_local_date(text, ORDER_DAY_FIRST, &day_first);
    bool as_month = scan_local_date(text, ORDER_MONTH_FIRST, &month_first);
    if (!as_day && !as_month)
        return otherwise;
    if (as_day != as_month && column->date_order == ORDER_UNKNOWN)
        column->date_order = as_day ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;

    if (column->date_order == ORDER_UNKNOWN && day_first != month_first) {
        survey_remember(values, table, text);
        values->seen |= SEEN_DATETIME;
        tape_put_with(&column->values, ITEM_TWO_DATES, day_first, &month_first, sizeof month_first);
        return NULL;
    }
    bool month_leads = column->date_order == ORDER_MONTH_FIRST;
    if (month_leads && !as_month)
        return "has the day first, but earlier dates or --date-order put the month first";
    if (!month_leads && !as_day)
        return "has the month first, but earlier dates or --date-order put the day first";
    return store_value(column, values, &(tcb_value){.i64 = month_leads ? month_first : day_first});
}

static const char *store_marked_number(const draft *table, draft_column *column, survey *values,
                                       const scanned_number *number, tcb_string text)
{
    tcb_value value;
    const char *problem = convert_number(number, column->field.type, &value);
    if (problem)
        return problem;
    values->seen |= class_of_mark(number);
    if (number_may_be_grouped(number))
        survey_remember(values, table, text);
    return store_value(column, values, &value);
}

static const char *try_to_store(const draft *table, draft_column *column, survey *values,
                                const cell *field)
{
    tcb_type type = column->field.type;
    tcb_string trimmed = trim_spaces(field->text);
    bool is_number = type.logical == TCB_PLAIN && tcb_element_ctype(type.element) >= TCB_AS_I32 &&
                     tcb_element_ctype(type.element) <= TCB_AS_F64;
    bool may_have_comma = table->separator == ';' || table->separator == '\t';
    scanned_number number;
    if (may_have_comma && is_number && cell_is_csv(field) && scan_number(trimmed, &number))
        return store_marked_number(table, column, values, &number, trimmed);

    if (!may_have_comma && type.element == TCB_DOUBLE)
        values->seen |= SEEN_ANY_POINT;
    tcb_value value;
    const char *problem = parse_value(field->text, type, &value, (char *)field->text.data);
    if (!problem)
        return store_value(column, values, &value);
    if (type.logical == TCB_DATETIME || type.logical == TCB_DATETIME_UTC)
        return store_local_date(table, column, values, trimmed, problem);
    return problem;
}

bool store_declared(draft *table, draft_column *column, survey *values, const cell *value)
{
    const char *problem = try_to_store(table, column, values, value);
    return !problem ||
           REFUSE_CELL(table, column, "%s %s (the type is %s)", excerpt_of(value->text).text,
                       problem, tcb_type_name(column->field.type).text);
}
