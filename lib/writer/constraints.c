/* Declaring a table's keys, constraints and order of rows. */
#include "format/extension.h"
#include "writer/writer.h"

static tcb_status check_key_columns(const tcb_writer *writer, const size_t *columns, size_t count,
                                    tcb_key_columns *key, tcb_error *error)
{
    if (!count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key needs a column");
    if (count > TCB_MAX_KEY_COLUMNS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the key is over the limit of %d columns",
                        TCB_MAX_KEY_COLUMNS);
    *key = (tcb_key_columns){.count = count};
    for (size_t i = 0; i < count; i++) {
        tcb_writer_column *column;
        TCB_TRY(tcb_find_writer_column(writer, columns[i], &column, error));
        if (column->field.type.array)
            return tcb_blame_field(
                &column->field, TCB_FAIL(error, TCB_ERR_TYPE, "an array cannot be a key"), error);
        key->columns[i] = columns[i];
    }
    return TCB_OK;
}

static tcb_status request_index(tcb_writer *writer, const tcb_key_columns *key, tcb_error *error)
{
    size_t count = tcb_writer_index_count(writer);
    for (size_t i = 0; i < count; i++) {
        tcb_key_columns *known = &tcb_writer_indexes(writer)[i];
        if (known->count == key->count &&
            memcmp(known->columns, key->columns, sizeof key->columns) == 0) {
            known->unique |= key->unique;
            return TCB_OK;
        }
    }
    if (count > TCB_TAG_LAST_KEY_INDEX - TCB_TAG_FIRST_KEY_INDEX)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the table is over the limit of %zu key indexes",
                        count);
    return tcb_buffer_append(&writer->indexes, key, sizeof *key, error);
}

tcb_status tcb_writer_add_index(tcb_writer *writer, const size_t *columns, size_t count,
                                tcb_error *error)
{
    if (writer->options.bare)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "a key index is an extension column, which a bare file cannot hold");
    tcb_key_columns key;
    TCB_TRY(check_key_columns(writer, columns, count, &key, error));
    return request_index(writer, &key, error);
}

static bool look_up_declared_type(const void *writer, int32_t tag, tcb_type *type)
{
    size_t number;
    if (!tcb_find_writer_tag(writer, tag, &number))
        return false;
    *type = tcb_writer_columns(writer)[number].field.type;
    return true;
}

tcb_status tcb_writer_add_constraint(tcb_writer *writer, const tcb_constraint *constraint,
                                     tcb_error *error)
{
    TCB_TRY(tcb_constraints_add(&writer->constraints, constraint, look_up_declared_type, writer,
                                error));
    tcb_key_columns key = {.count = constraint->count,
                           .unique =
                               constraint->kind == TCB_CONSTRAINT_UNIQUE && !constraint->deferred};
    /* A bare file stores no index, but its keys are still checked. */
    if (constraint->kind == TCB_CONSTRAINT_REF || (writer->options.bare && !key.unique))
        return TCB_OK;
    for (size_t i = 0; i < key.count; i++)
        tcb_find_writer_tag(writer, constraint->tags[i], &key.columns[i]);
    return request_index(writer, &key, error);
}

tcb_status tcb_writer_copy_constraints(tcb_writer *writer, const tcb_table *table, tcb_error *error)
{
    const tcb_constraint *constraints;
    size_t count;
    TCB_TRY(tcb_table_constraints(table, &constraints, &count, error));
    for (size_t i = 0; i < count; i++)
        TCB_TRY(tcb_writer_add_constraint(writer, &constraints[i], error));
    return TCB_OK;
}

tcb_status tcb_writer_add_unique(tcb_writer *writer, const size_t *columns, size_t count,
                                 tcb_error *error)
{
    tcb_key_columns key;
    TCB_TRY(check_key_columns(writer, columns, count, &key, error));
    tcb_constraint constraint = {.kind = TCB_CONSTRAINT_UNIQUE, .count = count};
    for (size_t i = 0; i < count; i++)
        constraint.tags[i] = tcb_writer_columns(writer)[columns[i]].field.tag;
    return tcb_writer_add_constraint(writer, &constraint, error);
}

tcb_status tcb_writer_sort_by(tcb_writer *writer, const size_t *columns, size_t count,
                              tcb_error *error)
{
    tcb_key_columns key;
    TCB_TRY(check_key_columns(writer, columns, count, &key, error));
    writer->order = key;
    return TCB_OK;
}
