/* Logical types: which are valid, how each lies in plain TCB, and their entry in ROOT. */
#ifndef TCB_FORMAT_TYPES_H
#define TCB_FORMAT_TYPES_H

#include "base/buffer.h"
#include "format/format.h"

enum { TCB_LOGICAL_COUNT = TCB_BYTES + 1 };

/* Gives the types that have a name, numbered from 0; false after the last. */
bool tcb_named_type(size_t number, tcb_type *type);

/* Why no column can be declared with this type, or NULL if one can. */
const char *tcb_type_fault(tcb_type type);

/* Keys compare with one another if this is the same for their C types. */
static inline tcb_ctype tcb_widest_ctype(tcb_ctype ctype)
{
    if (ctype == TCB_AS_I32)
        return TCB_AS_I64;
    return ctype == TCB_AS_F32 ? TCB_AS_F64 : ctype;
}

/* A declared type as its block holds it, and back. Only `bytes` differs: it is stored as int[]. */
static inline tcb_type tcb_stored_type(tcb_type type)
{
    if (type.logical == TCB_BYTES) {
        type.element = TCB_INT;
        type.array = true;
    }
    return type;
}

static inline tcb_type tcb_declared_type(tcb_type type)
{
    if (type.logical == TCB_BYTES && type.element == TCB_INT && type.array) {
        type.element = TCB_STRING;
        type.array = false;
    }
    return type;
}

/* TCB_ERR_RANGE, with its index in `*bad`, if a present value among [first, first + count) is not
 * one of its logical type. The caller adds the row to the message. */
TCB_MUST_CHECK tcb_status tcb_check_values(tcb_type type, const void *values,
                                           const uint8_t *presence, size_t first, size_t count,
                                           size_t *bad, tcb_error *error);

/* Appends a type's precision, scale, zone and origin; nothing if it has none of them. */
TCB_MUST_CHECK tcb_status tcb_type_parameters_write(tcb_type type, tcb_buffer *out,
                                                    tcb_error *error);

/* Adds a logical type and its parameters to the type that a descriptor gave. */
TCB_MUST_CHECK tcb_status tcb_type_parameters_read(tcb_type *type, uint8_t logical,
                                                   tcb_input *parameters, tcb_arena *arena,
                                                   tcb_error *error);

/* A `string` without NUL. An empty one is written for NULL, and read as NULL. */
TCB_MUST_CHECK tcb_status tcb_name_write(tcb_buffer *out, const char *name, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_name_read(tcb_input *in, tcb_arena *arena, const char **name,
                                        tcb_error *error);

#endif
