/* Checking a struct's description against itself and against a table. */
#include <inttypes.h>

#include "column/column.h"
#include "record/record.h"
#include "tcbmap.h"

static tcb_status check_member_sizes(const tcb_member *member, tcb_error *error)
{
    size_t width =
        member->shape == TCB_SHAPE_RANGE ? sizeof(tcb_range) : tcb_ctype_size(member->as);
    size_t size = member->value.size, length = member->length.size;
    size_t flags = member->element_presence.size;
    if (member->presence.size && member->presence.size != sizeof(bool))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the presence flag is not a bool");
    if (member->shape != TCB_SHAPE_ARRAY) {
        if (size != width)
            return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                            "the field has %zu bytes, but its type has %zu", size, width);
        if (length || flags)
            return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                            "only TCB_SHAPE_ARRAY has a length and element flags");
        return TCB_OK;
    }
    if (!size || size % width)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the field's %zu bytes are not an array of %s",
                        size, tcb_ctype_name(member->as));
    if (length && length != sizeof(uint32_t) && length != sizeof(uint64_t))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the length is not a size_t or a 32-bit integer");
    if (flags && flags != size / width * sizeof(bool))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "the element flags are not one bool for each element");
    return TCB_OK;
}

static tcb_status check_member(const tcb_member *member, size_t struct_size, tcb_error *error)
{
    if (member->tag < 0 || (!member->tag && !member->name))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a member needs a name or a positive tag");
    if ((unsigned)member->as > TCB_AS_UUID || (unsigned)member->shape > TCB_SHAPE_RANGE)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the C type or the shape is unknown");
    if (member->reserved[0] || member->reserved[1])
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "`reserved` must be zero");
    const tcb_place places[] = {member->value, member->presence, member->length,
                                member->element_presence};
    for (size_t i = 0; i < TCB_COUNT_OF(places); i++)
        if (!tcb_within(places[i].offset, places[i].size, struct_size))
            return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a field lies outside a struct of %zu bytes",
                            struct_size);
    return check_member_sizes(member, error);
}

static tcb_status check_member_type(const tcb_bound_member *bound, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    tcb_type type = tcb_column_type(bound->column);
    bool array = member->shape != TCB_SHAPE_SCALAR;
    if (type.element == TCB_UNKNOWN)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED, "the type is not known to this library");
    if (type.array != array || !tcb_reads_as(type.element, member->as))
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be read as %s%s", tcb_type_name(type).text,
                        tcb_ctype_name(member->as), array ? "[]" : "");
    size_t capacity = member->value.size / bound->width;
    if (member->shape == TCB_SHAPE_ARRAY && type.fixed_length > capacity)
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s does not fit an array of %zu",
                        tcb_type_name(type).text, capacity);
    return TCB_OK;
}

static bool table_is_nameless(const tcb_table *table)
{
    for (size_t i = 0; i < tcb_column_count(table); i++)
        if (tcb_column_has_name(tcb_column_at(table, i)))
            return false;
    return tcb_column_count(table) != 0;
}

static tcb_status check_missing_column(const tcb_table *table, const tcb_member *member,
                                       tcb_error *error)
{
    if (!member->tag && table_is_nameless(table))
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND,
                        "the table has no column names; give a tag, or open it with a schema");
    if (member->optional)
        return TCB_OK;
    if (member->tag)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "the table has no column with tag %" PRId32,
                        member->tag);
    return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "the table has no column of that name");
}

static tcb_status bind_member(tcb_binding *binding, const tcb_member *member,
                              tcb_bound_member *bound, tcb_error *error)
{
    TCB_TRY(check_member(member, binding->struct_size, error));
    *bound = (tcb_bound_member){.member = *member, .width = tcb_ctype_size(member->as)};
    bound->member.name = NULL;
    const tcb_column *named =
        member->name ? tcb_column_by_name(binding->table, member->name) : NULL;
    bound->column = member->tag ? tcb_column_by_tag(binding->table, member->tag) : named;
    /* Tags that go by position shift when a column is inserted. */
    if (named && named != bound->column && tcb_column_has_name(named))
        return TCB_FAIL(error, TCB_ERR_SCHEMA,
                        "its tag is %" PRId32 ", but the column of that name has tag %" PRId32,
                        member->tag, tcb_column_tag(named));
    if (!bound->column)
        return check_missing_column(binding->table, member, error);
    size_t alignment = TCB_MIN(bound->width, _Alignof(tcb_value));
    bound->is_cell = member->shape == TCB_SHAPE_SCALAR && member->value.offset % alignment == 0;
    if (bound->is_cell)
        binding->alignment = TCB_MAX(binding->alignment, alignment);
    return tcb_blame(bound->column, check_member_type(bound, error), error);
}

static uint64_t binding_size(size_t count)
{
    return tcb_size_add(sizeof(tcb_binding), tcb_size_mul(count, sizeof(tcb_bound_member)));
}

tcb_status tcb_bind(const tcb_table *table, const tcb_member *members, size_t count,
                    size_t struct_size, tcb_binding **binding, tcb_error *error)
{
    tcb_binding *made;
    *binding = NULL;
    TCB_TRY(tcb_allocate(&tcb_table_mutable(table)->heap, binding_size(count), &made, error));
    made->table = tcb_retain(table);
    made->rows = tcb_row_count(table);
    made->struct_size = struct_size;
    made->alignment = 1;
    made->count = count;
    for (size_t i = 0; i < count; i++) {
        tcb_status status = bind_member(made, &members[i], &made->members[i], error);
        if (status == TCB_OK)
            continue;
        if (members[i].name)
            tcb_error_prefix(error, "member \"%s\"", members[i].name);
        else
            tcb_error_prefix(error, "member %zu", i);
        tcb_binding_close(made);
        return status;
    }
    *binding = made;
    return TCB_OK;
}

void tcb_binding_close(tcb_binding *binding)
{
    if (!binding)
        return;
    tcb_table *table = binding->table;
    tcb_release(&table->heap, binding, (size_t)binding_size(binding->count));
    tcb_close(table);
}

tcb_status tcb_binding_warm(const tcb_binding *binding, tcb_error *error)
{
    for (size_t i = 0; i < binding->count; i++)
        if (binding->members[i].column)
            TCB_TRY(tcb_column_warm(binding->members[i].column, error));
    return TCB_OK;
}

const tcb_column *tcb_bound_column(const tcb_binding *binding, size_t member)
{
    return member < binding->count ? binding->members[member].column : NULL;
}
