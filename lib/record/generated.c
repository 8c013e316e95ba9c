#include "tcbmap/generated.h"

#include <string.h>

#include "base/error.h"
#include "format/types.h"
#include "tcbmap.h"

static const tcb_column *find_required(const tcb_table *table, const char *name, int32_t tag)
{
    const tcb_column *column = name ? tcb_column_by_name(table, name) : NULL;
    if (column && tcb_column_has_name(column))
        return column;
    column = tcb_column_by_tag(table, tag);
    return column && (!name || !tcb_column_has_name(column)) ? column : NULL;
}

static bool type_serves(const tcb_column *column, tcb_type wanted)
{
    tcb_type held = tcb_column_type(column);
    /* A bare file stores no logical types and, from version 107, no fixed lengths. */
    if (!tcb_column_has_name(column)) {
        if (held.logical == TCB_PLAIN && wanted.logical != TCB_BYTES) {
            held.logical = wanted.logical;
            held.scale = wanted.scale;
        }
        if (!held.fixed_length)
            held.fixed_length = wanted.fixed_length;
    }
    return held.element == wanted.element && held.logical == wanted.logical &&
           held.scale == wanted.scale && held.array == wanted.array &&
           (wanted.nullable || !held.nullable) &&
           (wanted.element_nullable || !held.element_nullable) &&
           (!wanted.fixed_length || wanted.fixed_length == held.fixed_length);
}

/* Most columns are unchanged plain scalars, and parsing a type costs more than finding a column. */
static bool spells_plain_scalar(const char *notation, tcb_type type)
{
    if (type.array || type.logical != TCB_PLAIN || type.element == TCB_UNKNOWN)
        return false;
    const char *element = tcb_element_name(type.element, TCB_PLAIN);
    size_t size = strlen(element);
    return !strncmp(notation, element, size) && !strcmp(notation + size, type.nullable ? "?" : "");
}

static tcb_status check_required(const tcb_column *column, const char *type, tcb_error *error)
{
    if (spells_plain_scalar(type, tcb_column_type(column)))
        return TCB_OK;
    tcb_type wanted;
    TCB_TRY(tcb_type_parse(type, strlen(type), &wanted, error));
    if (!column)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND,
                        "the program needs this column, and the table lacks it");
    if (!type_serves(column, wanted))
        return TCB_FAIL(error, TCB_ERR_TYPE, "the program was built for %s, but the table holds %s",
                        type, tcb_type_name(tcb_column_type(column)).text);
    return TCB_OK;
}

tcb_status tcb_require_column(const tcb_table *table, const char *table_name, const char *name,
                              int32_t tag, const char *type, const tcb_column **column,
                              tcb_error *error)
{
    *column = find_required(table, name, tag);
    tcb_status status = check_required(*column, type, error);
    if (status < 0) {
        tcb_error_blame(error, *column ? tcb_column_tag(*column) : tag, name);
        tcb_error_prefix(error, "%s", table_name);
        *column = NULL;
    }
    return status;
}

tcb_status tcb_follow(const tcb_column *column, size_t row, const tcb_column *target,
                      size_t *target_row, tcb_error *error)
{
    *target_row = TCB_NO_ROW;
    if (!column || !target)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no such column");
    tcb_key key = {.as = tcb_element_ctype(tcb_column_type(column).element)};
    tcb_status status = tcb_get(column, key.as, row, &key.value, error);
    if (status != TCB_OK)
        return status;
    status = tcb_find(target, key, target_row, error);
    if (status != TCB_ABSENT)
        return status;
    tcb_error_set(error, TCB_ERR_NOT_FOUND, TCB_NO_OFFSET,
                  "the reference in row %zu leads to no row of \"%s\"", row,
                  tcb_column_name(target));
    tcb_error_blame(error, tcb_column_tag(column), tcb_column_name(column));
    return TCB_ERR_NOT_FOUND;
}
