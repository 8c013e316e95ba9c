/* Checking constraints. Each is a batched lookup of a table's own values: a unique key must lead
 * back to its row, and a reference must lead to some row of its target. The parts of a dataset
 * are then compared by merging their indexes. */
#include "base/error.h"
#include "catalog/dataset.h"
#include "format/constraints.h"
#include "keys/merge.h"
#include "tcbmap.h"

enum { CHECK_BATCH = 128 };

typedef struct constraint_check {
    const tcb_catalog *catalog; /* has the targets of references, or else `find` gives them */
    tcb_table_finder *find;
    tcb_breach_handler *handler;
    void *context;
    tcb_error first; /* for the first breach; its status is TCB_OK until then */
    const tcb_constraint *constraint;
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
    const tcb_index *index;
    const tcb_dataset *dataset; /* or NULL */
    size_t part;
    size_t first_part; /* in which a repeated key came first */
} constraint_check;

static void report_breach(constraint_check *check, tcb_breach breach)
{
    const tcb_constraint *constraint = breach.constraint = check->constraint;
    breach.part = check->part;
    breach.first_part = check->first_part;
    if (check->handler)
        check->handler(check->context, &breach);
    if (check->first.status != TCB_OK)
        return;
    if (breach.reason)
        tcb_error_set(&check->first, TCB_ERR_NOT_FOUND, TCB_NO_OFFSET, "%s", breach.reason);
    else if (constraint->kind == TCB_CONSTRAINT_REF)
        tcb_error_set(&check->first, TCB_ERR_NOT_FOUND, TCB_NO_OFFSET,
                      "row %zu has a value that is not in %s.%s", breach.row, constraint->table,
                      constraint->column);
    else if (breach.part != breach.first_part)
        tcb_error_set(&check->first, TCB_ERR_DUPLICATE, TCB_NO_OFFSET,
                      "row %zu of part %zu and row %zu of part %zu have the same key",
                      breach.first_row, breach.first_part, breach.row, breach.part);
    else
        tcb_error_set(&check->first, TCB_ERR_DUPLICATE, TCB_NO_OFFSET,
                      "rows %zu and %zu have the same key", breach.first_row, breach.row);
    tcb_error_blame(&check->first, constraint->tags[0], tcb_column_name(check->columns[0]));
}

/* Looks up a batch of items. `keyed` gets those that have every part of the key. */
static tcb_status look_up_items(const constraint_check *check, const tcb_column *const *columns,
                                tcb_range items, uint32_t *found, uint8_t *keyed, tcb_error *error)
{
    tcb_value values[TCB_MAX_KEY_COLUMNS][CHECK_BATCH];
    tcb_key_column keys[TCB_MAX_KEY_COLUMNS];
    size_t parts = check->constraint->count;
    memset(keyed, 0xFF, CHECK_BATCH / 8);
    for (size_t i = 0; i < parts; i++) {
        keys[i] =
            (tcb_key_column){tcb_element_ctype(tcb_column_type(columns[i]).element), values[i]};
        TCB_TRY(tcb_read(columns[i], keys[i].as, items.first, items.count, values[i], NULL, error));
        TCB_TRY(tcb_combine_presence(columns[i], TCB_AND, items.first, items.count, keyed, error));
    }
    return tcb_index_find_many(check->index, keys, parts, items.count, found, NULL, error);
}

static tcb_status check_scalar_rows(constraint_check *check, tcb_range rows, tcb_error *error)
{
    uint32_t found[CHECK_BATCH];
    uint8_t keyed[CHECK_BATCH / 8];
    TCB_TRY(look_up_items(check, check->columns, rows, found, keyed, error));
    bool is_ref = check->constraint->kind == TCB_CONSTRAINT_REF;
    for (size_t i = 0, row = rows.first; i < rows.count; i++, row++) {
        if (tcb_bit(keyed, i) && (is_ref ? found[i] == TCB_NO_ROW32 : found[i] != row))
            report_breach(check, (tcb_breach){.row = row,
                                              .element = row,
                                              .first_row = is_ref ? TCB_NO_ROW : found[i]});
    }
    return TCB_OK;
}

static tcb_status check_array_rows(constraint_check *check, tcb_range rows, tcb_error *error)
{
    const tcb_column *elements = tcb_column_elements(check->columns[0]);
    int32_t offsets[CHECK_BATCH + 1];
    uint32_t found[CHECK_BATCH];
    uint8_t present[CHECK_BATCH / 8], keyed[CHECK_BATCH / 8];
    TCB_TRY(tcb_read_offsets(check->columns[0], rows.first, rows.count, offsets, present, error));
    size_t end = (size_t)offsets[rows.count], row = 0;
    for (size_t first = (size_t)offsets[0]; first < end; first += CHECK_BATCH) {
        tcb_range items = {first, TCB_MIN(end - first, CHECK_BATCH)};
        TCB_TRY(look_up_items(check, &elements, items, found, keyed, error));
        for (size_t i = 0; i < items.count; i++) {
            while ((size_t)offsets[row + 1] <= first + i)
                row++;
            if (tcb_bit(present, row) && tcb_bit(keyed, i) && found[i] == TCB_NO_ROW32)
                report_breach(check, (tcb_breach){.row = rows.first + row,
                                                  .element = first + i,
                                                  .first_row = TCB_NO_ROW});
        }
    }
    return TCB_OK;
}

static bool can_refer_to(tcb_type from, tcb_type to)
{
    return !to.array && to.element != TCB_UNKNOWN && from.logical == to.logical &&
           from.scale == to.scale &&
           tcb_widest_ctype(tcb_element_ctype(from.element)) ==
               tcb_widest_ctype(tcb_element_ctype(to.element));
}

/* The column that a reference points to, or TCB_ERR_NOT_FOUND with the reason. */
static tcb_status find_target(const constraint_check *check, const tcb_column **target,
                              tcb_error *error)
{
    const tcb_constraint *ref = check->constraint;
    const tcb_table *table;
    if (check->catalog)
        TCB_TRY(tcb_catalog_table(check->catalog, ref->table, &table, error));
    else if (!(table = check->find(check->context, ref->table)))
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no table \"%s\"", ref->table);
    *target = tcb_column_by_name(table, ref->column);
    if (!*target)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "table \"%s\" has no column \"%s\"", ref->table,
                        ref->column);
    tcb_type from = tcb_column_type(check->columns[0]), to = tcb_column_type(*target);
    if (!can_refer_to(from, to))
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "%s cannot refer to %s", tcb_type_name(from).text,
                        tcb_type_name(to).text);
    return TCB_OK;
}

/* Opens the index to look in, or gives TCB_END if no row needs a lookup. */
static tcb_status open_checked_index(constraint_check *check, tcb_error *error)
{
    if (check->constraint->kind == TCB_CONSTRAINT_UNIQUE) {
        TCB_TRY(tcb_index_on(check->columns, check->constraint->count, &check->index, error));
        tcb_index_info info = tcb_index_describe(check->index);
        return info.distinct == info.rows ? TCB_END : TCB_OK;
    }
    if (check->constraint->kind != TCB_CONSTRAINT_REF || !(check->catalog || check->find))
        return TCB_END;
    const tcb_column *target;
    tcb_error fault;
    tcb_status status = find_target(check, &target, &fault);
    if (status == TCB_OK)
        return tcb_index_on(&target, 1, &check->index, error);
    if (status != TCB_ERR_NOT_FOUND && status != TCB_ERR_DUPLICATE) {
        if (error)
            *error = fault;
        return status;
    }
    report_breach(check, (tcb_breach){.row = TCB_NO_ROW,
                                      .reason = fault.message,
                                      .element = TCB_NO_ROW,
                                      .first_row = TCB_NO_ROW});
    return TCB_END;
}

static void find_constrained_columns(const tcb_constraint *constraint, const tcb_table *table,
                                     const tcb_column **columns)
{
    size_t i = 0;
    do
        columns[i] = tcb_column_by_tag(table, constraint->tags[i]);
    while (++i < constraint->count);
}

static tcb_status check_all_rows(constraint_check *check, tcb_error *error)
{
    bool is_array = tcb_column_type(check->columns[0]).array;
    size_t count = tcb_row_count(tcb_column_table(check->columns[0]));
    for (size_t first = 0; first < count; first += CHECK_BATCH) {
        tcb_range rows = {first, TCB_MIN(count - first, CHECK_BATCH)};
        TCB_TRY((is_array ? check_array_rows : check_scalar_rows)(check, rows, error));
    }
    return TCB_OK;
}

static tcb_status check_table_constraints(constraint_check *check, const tcb_table *table,
                                          tcb_error *error)
{
    size_t count;
    TCB_TRY(tcb_table_constraints(table, &check->constraint, &count, error));
    for (; count--; check->constraint++) {
        find_constrained_columns(check->constraint, table, check->columns);
        tcb_status status = open_checked_index(check, error);
        TCB_TRY(status == TCB_OK ? check_all_rows(check, error) : status);
    }
    return TCB_OK;
}

/* TCB_ABSENT if it does not. Rows that were appended may have a key that the earlier ones lack. */
static tcb_status part_declares(const constraint_check *check, size_t part, tcb_error *error)
{
    const tcb_constraint *declared;
    size_t count;
    TCB_TRY(tcb_table_constraints(check->dataset->parts[part].table, &declared, &count, error));
    while (count--)
        if (tcb_same_constraint(&declared[count], check->constraint))
            return TCB_OK;
    return TCB_ABSENT;
}

static tcb_status report_shared_key(void *context, tcb_indexed_row first, tcb_indexed_row repeat,
                                    tcb_error *error)
{
    constraint_check *check = context;
    check->part = repeat.index;
    check->first_part = first.index;
    tcb_status status = part_declares(check, repeat.index, error);
    if (status == TCB_OK)
        report_breach(
            check, (tcb_breach){.row = repeat.row, .element = repeat.row, .first_row = first.row});
    return status;
}

/* Each key is merged once, for the first part after part 0 that declares it. */
static tcb_status check_key_across_parts(constraint_check *check, size_t part,
                                         const tcb_index **indexes, tcb_heap *heap,
                                         tcb_error *error)
{
    const tcb_dataset *dataset = check->dataset;
    while (--part) {
        tcb_status status = part_declares(check, part, error);
        if (status != TCB_ABSENT)
            return status;
    }
    for (size_t i = 0; i < dataset->count; i++) {
        find_constrained_columns(check->constraint, dataset->parts[i].table, check->columns);
        TCB_TRY(tcb_index_on(check->columns, check->constraint->count, &indexes[i], error));
    }
    return tcb_visit_shared_keys(indexes, dataset->count, heap, report_shared_key, check, error);
}

static tcb_status check_across_parts(constraint_check *check, tcb_arena *arena, tcb_error *error)
{
    const tcb_dataset *dataset = check->dataset;
    const tcb_index **indexes;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(dataset->count, sizeof(tcb_index *)), &indexes,
                               error));
    for (size_t part = 1, count; part < dataset->count; part++) {
        TCB_TRY(
            tcb_table_constraints(dataset->parts[part].table, &check->constraint, &count, error));
        for (; count--; check->constraint++)
            if (check->constraint->kind == TCB_CONSTRAINT_UNIQUE)
                TCB_TRY(check_key_across_parts(check, part, indexes, arena->heap, error));
    }
    return TCB_OK;
}

static tcb_status first_breach(const constraint_check *check, tcb_error *error)
{
    if (check->first.status != TCB_OK && error)
        *error = check->first;
    return check->first.status;
}

tcb_status tcb_check_constraints(const tcb_catalog *catalog, const tcb_table *table,
                                 tcb_breach_handler *handler, void *context, tcb_error *error)
{
    constraint_check check = {.catalog = catalog, .handler = handler, .context = context};
    TCB_TRY(check_table_constraints(&check, table, error));
    return first_breach(&check, error);
}

tcb_status tcb_check_constraints_with(tcb_table_finder *find, const tcb_table *table,
                                      tcb_breach_handler *handler, void *context, tcb_error *error)
{
    constraint_check check = {.find = find, .handler = handler, .context = context};
    TCB_TRY(check_table_constraints(&check, table, error));
    return first_breach(&check, error);
}

tcb_status tcb_dataset_check_constraints(const tcb_catalog *catalog, const tcb_dataset *dataset,
                                         tcb_breach_handler *handler, void *context,
                                         tcb_error *error)
{
    constraint_check check = {
        .catalog = catalog, .handler = handler, .context = context, .dataset = dataset};
    for (; check.part < dataset->count; check.first_part = ++check.part)
        TCB_TRY(check_table_constraints(&check, dataset->parts[check.part].table, error));
    tcb_heap heap;
    tcb_heap_init(&heap, &dataset->heap.allocator, TCB_NO_LIMIT);
    tcb_arena arena = {.heap = &heap};
    tcb_status status = check_across_parts(&check, &arena, error);
    tcb_arena_release(&arena);
    return status < 0 ? status : first_breach(&check, error);
}
