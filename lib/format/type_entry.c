/* What ROOT says about a column's type, beyond its descriptor. */
#include "format/types.h"
#include "kernels/kernels.h"

tcb_status tcb_name_write(tcb_buffer *out, const char *name, tcb_error *error)
{
    size_t size = name ? strlen(name) : 0;
    TCB_TRY(tcb_buffer_append_counter(out, (int64_t)size, error));
    return tcb_buffer_append(out, name, size, error);
}

tcb_status tcb_name_read(tcb_input *in, tcb_arena *arena, const char **name, tcb_error *error)
{
    uint32_t size;
    const uint8_t *bytes;
    TCB_TRY(tcb_input_count(in, &size, error));
    TCB_TRY(tcb_input_take(in, size, &bytes, error));
    *name = NULL;
    if (!size)
        return TCB_OK;
    uint8_t *copy;
    TCB_TRY(tcb_arena_allocate_zeroed(arena, (uint64_t)size + 1, &copy, error));
    *name = memcpy(copy, bytes, size);
    if (memchr(copy, '\0', size) || !tcb_kernels()->is_utf8(copy, size))
        return TCB_MALFORMED(in, error, "a name is not UTF-8 without NUL; it ends");
    return TCB_OK;
}

tcb_status tcb_type_parameters_write(tcb_type type, tcb_buffer *out, tcb_error *error)
{
    if (!type.precision && !type.zone && !type.origin)
        return TCB_OK;
    uint8_t digits[] = {type.precision, type.scale};
    TCB_TRY(tcb_buffer_append(out, digits, sizeof digits, error));
    TCB_TRY(tcb_name_write(out, type.zone, error));
    return tcb_name_write(out, type.origin, error);
}

tcb_status tcb_type_parameters_read(tcb_type *type, uint8_t logical, tcb_input *parameters,
                                    tcb_arena *arena, tcb_error *error)
{
    if (logical == TCB_PLAIN && !tcb_input_left(parameters))
        return TCB_OK;
    tcb_type refined = *type;
    refined.logical = logical;
    if (tcb_input_left(parameters)) {
        TCB_TRY(tcb_input_u8(parameters, &refined.precision, error));
        TCB_TRY(tcb_input_u8(parameters, &refined.scale, error));
        TCB_TRY(tcb_name_read(parameters, arena, &refined.zone, error));
        TCB_TRY(tcb_name_read(parameters, arena, &refined.origin, error));
    }
    /* A logical type from a later release reads as the plain one. */
    bool is_stored_form = tcb_stored_type(refined).element == type->element;
    if (is_stored_form && !tcb_type_fault(tcb_declared_type(refined)))
        *type = refined;
    return TCB_OK;
}
