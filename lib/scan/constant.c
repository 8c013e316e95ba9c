#include "scan/constant.h"

#include <math.h>

#include "base/order.h"

#define TWO_TO_THE_63 9223372036854775808.0

static tcb_constant place_real_among_integers(double value, bool is_unsigned)
{
    if (isnan(value) || value >= (is_unsigned ? 2 * TWO_TO_THE_63 : TWO_TO_THE_63))
        return (tcb_constant){.ordinal = UINT64_MAX, .side = 1};
    if (value < (is_unsigned ? 0 : -TWO_TO_THE_63))
        return (tcb_constant){.ordinal = 0, .side = -1};
    double whole = is_unsigned ? (double)(uint64_t)value : (double)(int64_t)value;
    return (tcb_constant){.ordinal =
                              is_unsigned ? (uint64_t)value : tcb_integer_ordinal((int64_t)value),
                          .side = (value > whole) - (value < whole)};
}

static tcb_constant place_integer_among_reals(int64_t value)
{
    double nearest = (double)value;
    int side =
        nearest >= TWO_TO_THE_63 ? -1 : (value > (int64_t)nearest) - (value < (int64_t)nearest);
    return (tcb_constant){.ordinal = tcb_real_ordinal(nearest), .side = side};
}

static tcb_constant place_number(tcb_type type, const tcb_key *key)
{
    bool among_reals = tcb_is_real(tcb_element_ctype(type.element));
    bool is_unsigned = type.logical == TCB_UINT64;
    if (tcb_is_real(key->as)) {
        double value = key->as == TCB_AS_F32 ? key->value.f32 : key->value.f64;
        return among_reals ? (tcb_constant){.ordinal = tcb_real_ordinal(value)}
                           : place_real_among_integers(value, is_unsigned);
    }
    if (key->as == TCB_AS_I32 && !among_reals)
        return place_real_among_integers(key->value.i32, is_unsigned);
    int64_t value = key->as == TCB_AS_BOOL  ? key->value.boolean
                    : key->as == TCB_AS_I32 ? key->value.i32
                                            : key->value.i64;
    if (among_reals)
        return place_integer_among_reals(value);
    return (tcb_constant){.ordinal = is_unsigned ? (uint64_t)value : tcb_integer_ordinal(value)};
}

static bool is_integer_ctype(tcb_ctype ctype)
{
    return ctype == TCB_AS_I32 || ctype == TCB_AS_I64;
}

/* A real would be ambiguous beside a decimal or a time: is it scaled, and in which unit? */
static bool constant_suits(tcb_type type, tcb_ctype as)
{
    tcb_ctype ctype = tcb_element_ctype(type.element);
    if (!is_integer_ctype(ctype) && !tcb_is_real(ctype))
        return as == ctype;
    bool takes_reals = type.logical == TCB_PLAIN || type.logical == TCB_UINT64;
    return is_integer_ctype(as) || (tcb_is_real(as) && takes_reals);
}

static const char *constant_kind(tcb_ctype as)
{
    switch (as) {
    case TCB_AS_BOOL: return "a bool";
    case TCB_AS_I32:
    case TCB_AS_I64: return "an integer";
    case TCB_AS_F32:
    case TCB_AS_F64: return "a real";
    case TCB_AS_STRING: return "a string";
    case TCB_AS_UUID: return "a uuid";
    }
    return "a value of no known type";
}

tcb_status tcb_place_constant(tcb_type type, const tcb_key *key, int remainder, tcb_arena *arena,
                              tcb_constant *constant, tcb_error *error)
{
    if (!constant_suits(type, key->as))
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be compared with %s",
                        tcb_type_name(type).text, constant_kind(key->as));
    if (!tcb_is_text(key->as)) {
        *constant = place_number(type, key);
        constant->side = constant->side ? constant->side : remainder;
        return TCB_OK;
    }
    if (remainder)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "only a number can have a remainder");
    tcb_uuid *room = NULL;
    if (key->as == TCB_AS_UUID)
        TCB_TRY(tcb_arena_allocate(arena, sizeof *room, &room, error));
    tcb_string text = tcb_text_of(key->as, &key->value, room);
    if (text.size && !text.data)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a string to compare with has no data");
    *constant = (tcb_constant){.text = text.size ? text : (tcb_string){"", 0}};
    return TCB_OK;
}
