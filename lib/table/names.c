/* Naming columns from a schema, and finding them by name. */
#include <inttypes.h>
#include <stdlib.h>

#include "format/types.h"
#include "table/load.h"
#include "tcbmap/column.h"
#include "tcbmap/schema.h"

/* Up to this many columns, a scan is quicker than sorting them first. */
enum { WIDEST_SCANNED_TABLE = 64 };

static bool is_point_in_time(tcb_logical logical)
{
    return tcb_logical_is_time(logical) && logical != TCB_TIMESPAN;
}

/* A schema may give a meaning to plain values, and say more or less about a datetime. */
static bool logical_agrees(tcb_type declared, tcb_type stored)
{
    if (!declared.logical || !stored.logical)
        return true;
    if (declared.logical == TCB_DATE)
        return stored.logical == TCB_DATE;
    if (is_point_in_time(declared.logical))
        return is_point_in_time(stored.logical);
    return declared.logical == stored.logical && declared.scale == stored.scale;
}

static bool type_agrees(tcb_type declared, tcb_type stored, uint32_t version)
{
    if (stored.element == TCB_UNKNOWN)
        return true;
    return declared.element == stored.element && declared.array == stored.array &&
           declared.nullable == stored.nullable &&
           declared.element_nullable == stored.element_nullable &&
           (declared.fixed_length == stored.fixed_length || version >= TCB_SINCE_NO_FIXED_ARRAYS) &&
           logical_agrees(declared, stored);
}

/* Points `*kept` at the table's own copy of `text`, unless `text` is NULL. */
static tcb_status keep_in_table(tcb_table *table, const char *text, const char **kept,
                                tcb_error *error)
{
    if (!text)
        return TCB_OK;
    size_t size = strlen(text) + 1;
    char *copy;
    TCB_TRY(tcb_arena_allocate(&table->arena, size, &copy, error));
    *kept = memcpy(copy, text, size);
    return TCB_OK;
}

static tcb_status apply_field(tcb_table *table, const tcb_field *field, tcb_error *error)
{
    tcb_column *column = tcb_column_mutable(tcb_column_by_tag(table, field->tag));
    if (!column)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the column is in the schema, but not in the file");
    tcb_type declared = tcb_stored_type(field->type), *type = &column->type;
    if (!type_agrees(declared, *type, table->header.version))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the schema says %s, but the file holds %s",
                        tcb_type_name(declared).text, tcb_type_name(*type).text);
    if (declared.logical && declared.logical != type->logical && type->element != TCB_UNKNOWN &&
        type->logical != TCB_DATETIME_UTC) {
        type->logical = declared.logical;
        type->precision = declared.precision;
        type->scale = declared.scale;
        type->origin = NULL;
        TCB_TRY(keep_in_table(table, declared.zone, &type->zone, error));
        TCB_TRY(keep_in_table(table, declared.origin, &type->origin, error));
    }
    return keep_in_table(table, field->name, &column->name, error);
}

static int compare_column_names(const void *a, const void *b)
{
    return strcmp(tcb_column_name(*(const tcb_column *const *)a),
                  tcb_column_name(*(const tcb_column *const *)b));
}

/* Equal names keep their file order, so a search finds what a scan would. */
static int compare_names_then_places(const void *a, const void *b)
{
    const tcb_column *first = *(const tcb_column *const *)a;
    const tcb_column *second = *(const tcb_column *const *)b;
    int order = compare_column_names(a, b);
    return order ? order : (first > second) - (first < second);
}

static tcb_status sort_by_name(tcb_table *table, tcb_error *error)
{
    const tcb_column **sorted;
    TCB_TRY(tcb_arena_allocate(&table->arena, table->column_count * sizeof(tcb_column *), &sorted,
                               error));
    for (size_t i = 0; i < table->column_count; i++)
        sorted[i] = &table->columns[i];
    qsort(sorted, table->column_count, sizeof(tcb_column *), compare_names_then_places);
    atomic_store_explicit(&table->by_name, sorted, memory_order_release);
    return TCB_OK;
}

/* A schema's own names differ, but one may be that of a column which it leaves out. */
static tcb_status check_names_differ(tcb_table *table, tcb_error *error)
{
    TCB_TRY(sort_by_name(table, error));
    const tcb_column **sorted = atomic_load(&table->by_name);
    for (size_t i = 1; i < table->column_count; i++)
        if (!compare_column_names(&sorted[i - 1], &sorted[i]))
            return tcb_blame(sorted[i],
                             TCB_FAIL(error, TCB_ERR_SCHEMA,
                                      "with this schema, column %" PRId32 " has the same name",
                                      tcb_column_tag(sorted[i - 1])),
                             error);
    return TCB_OK;
}

tcb_status tcb_load_schema(tcb_table *table, const tcb_schema *schema, tcb_error *error)
{
    const tcb_field *fields = tcb_schema_fields(schema);
    size_t count = tcb_schema_count(schema);
    for (size_t i = 0; i < count; i++) {
        tcb_status status = apply_field(table, &fields[i], error);
        if (status < 0) {
            tcb_error_blame(error, fields[i].tag, fields[i].name);
            return status;
        }
    }
    if (count < table->column_count)
        TCB_TRY(check_names_differ(table, error));
    return tcb_load_constraints(table, schema, error);
}

/* NULL if there is no memory for it. */
static const tcb_column **columns_by_name(tcb_table *table)
{
    const tcb_column **sorted = atomic_load_explicit(&table->by_name, memory_order_acquire);
    if (sorted)
        return sorted;
    tcb_lock_acquire(&table->lock);
    if (atomic_load(&table->by_name) || sort_by_name(table, NULL) == TCB_OK)
        sorted = atomic_load(&table->by_name);
    tcb_lock_release(&table->lock);
    return sorted;
}

const tcb_column *tcb_column_by_name(const tcb_table *table, const char *name)
{
    size_t first = 0;
    size_t end = table->column_count;
    const tcb_column **sorted =
        end > WIDEST_SCANNED_TABLE ? columns_by_name(tcb_table_mutable(table)) : NULL;
    while (sorted && end - first > 1) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(tcb_column_name(sorted[middle - 1]), name) < 0)
            first = middle;
        else
            end = middle;
    }
    for (size_t i = first; i < end; i++) {
        const tcb_column *column = sorted ? sorted[i] : &table->columns[i];
        const char *own = tcb_column_name(column);
        if (*own == *name && !strcmp(own, name))
            return column;
    }
    return NULL;
}
