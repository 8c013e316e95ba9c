#include "format/constraints.h"

#include <inttypes.h>

#include "kernels/kernels.h"

static bool is_target_name(const char *name)
{
    return name && *name && tcb_kernels()->is_utf8((const uint8_t *)name, strlen(name));
}

static tcb_status check_constraint(const tcb_constraint *constraint, tcb_type_lookup *lookup,
                                   const void *columns, tcb_error *error)
{
    bool is_ref = constraint->kind == TCB_CONSTRAINT_REF;
    if ((unsigned)constraint->kind > TCB_CONSTRAINT_REF || constraint->reserved[0] ||
        constraint->reserved[1])
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the constraint is of no known kind");
    if (!constraint->count || constraint->count > (is_ref ? 1 : TCB_MAX_KEY_COLUMNS))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "a key has 1 to %d columns, and a reference has one",
                        TCB_MAX_KEY_COLUMNS);
    if (is_ref && !(is_target_name(constraint->table) && is_target_name(constraint->column)))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "a reference names a table and a column, in UTF-8");
    for (size_t i = 0; i < constraint->count; i++) {
        tcb_type type;
        if (!lookup(columns, constraint->tags[i], &type))
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "no column has a constraint's tag, %" PRId32,
                            constraint->tags[i]);
        if (type.array && !is_ref)
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "an array cannot be a key");
    }
    return TCB_OK;
}

bool tcb_same_constraint(const tcb_constraint *a, const tcb_constraint *b)
{
    return a->kind == b->kind && a->count == b->count &&
           !memcmp(a->tags, b->tags, a->count * sizeof *a->tags) &&
           (a->kind != TCB_CONSTRAINT_REF ||
            (!strcmp(a->table, b->table) && !strcmp(a->column, b->column)));
}

static tcb_status keep_target_name(tcb_arena *arena, const char *name, const char **kept,
                                   tcb_error *error)
{
    size_t size = strlen(name) + 1;
    char *copy;
    TCB_TRY(tcb_arena_allocate(arena, size, &copy, error));
    *kept = memcpy(copy, name, size);
    return TCB_OK;
}

tcb_status tcb_constraints_add(tcb_constraints *list, const tcb_constraint *constraint,
                               tcb_type_lookup *lookup, const void *columns, tcb_error *error)
{
    TCB_TRY(check_constraint(constraint, lookup, columns, error));
    size_t count;
    const tcb_constraint *known = tcb_constraints_list(list, &count);
    for (size_t i = 0; i < count; i++)
        if (tcb_same_constraint(&known[i], constraint))
            return TCB_OK;
    if (count == TCB_MAX_CONSTRAINTS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the table is over the limit of %d constraints",
                        TCB_MAX_CONSTRAINTS);
    tcb_constraint copy = {
        .kind = constraint->kind, .count = constraint->count, .deferred = constraint->deferred};
    memcpy(copy.tags, constraint->tags, copy.count * sizeof *copy.tags);
    if (copy.kind == TCB_CONSTRAINT_REF) {
        TCB_TRY(keep_target_name(&list->names, constraint->table, &copy.table, error));
        TCB_TRY(keep_target_name(&list->names, constraint->column, &copy.column, error));
    }
    return tcb_buffer_append(&list->items, &copy, sizeof copy, error);
}

void tcb_constraints_release(tcb_constraints *list)
{
    tcb_buffer_release(&list->items);
    tcb_arena_release(&list->names);
}

tcb_status tcb_constraints_write(const tcb_constraints *list, tcb_buffer *out, tcb_error *error)
{
    size_t count;
    const tcb_constraint *constraint = tcb_constraints_list(list, &count);
    for (; count--; constraint++) {
        uint8_t start[] = {(uint8_t)constraint->kind, (uint8_t)constraint->count};
        TCB_TRY(tcb_buffer_append(out, start, sizeof start, error));
        TCB_TRY(
            tcb_buffer_append(out, constraint->tags, constraint->count * sizeof(int32_t), error));
        TCB_TRY(tcb_name_write(out, constraint->table, error));
        TCB_TRY(tcb_name_write(out, constraint->column, error));
    }
    return TCB_OK;
}

static tcb_status read_constraint(tcb_input *in, tcb_arena *names, tcb_constraint *constraint,
                                  tcb_error *error)
{
    uint8_t kind, count;
    const uint8_t *tags;
    TCB_TRY(tcb_input_u8(in, &kind, error));
    TCB_TRY(tcb_input_u8(in, &count, error));
    TCB_TRY(tcb_input_take(in, count * sizeof(int32_t), &tags, error));
    *constraint = (tcb_constraint){.kind = kind, .count = count};
    memcpy(constraint->tags, tags, TCB_MIN(count * sizeof(int32_t), sizeof constraint->tags));
    TCB_TRY(tcb_name_read(in, names, &constraint->table, error));
    return tcb_name_read(in, names, &constraint->column, error);
}

tcb_status tcb_constraints_read(tcb_constraints *list, tcb_input *in, tcb_type_lookup *lookup,
                                const void *columns, tcb_error *error)
{
    while (tcb_input_left(in)) {
        tcb_constraint constraint;
        TCB_TRY(read_constraint(in, &list->names, &constraint, error));
        /* A kind from a later release is passed over. */
        if (constraint.kind > TCB_CONSTRAINT_REF)
            continue;
        if (check_constraint(&constraint, lookup, columns, NULL) < 0)
            return TCB_MALFORMED(in, error, "a constraint does not suit the table; it ends");
        TCB_TRY(tcb_constraints_add(list, &constraint, lookup, columns, error));
    }
    return TCB_OK;
}
