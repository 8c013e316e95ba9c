/* Conversions between C types. Input and output do not overlap. */
#ifndef TCB_CODEC_CONVERT_H
#define TCB_CODEC_CONVERT_H

#include "base/arith.h"
#include "tcbmap/types.h"

/* To bool, or to any type of number. */
void tcb_convert_i32(const int32_t *in, size_t count, tcb_ctype to, void *out);

/* One of the lossless promotions. */
void tcb_promote(const void *in, tcb_ctype from, size_t count, tcb_ctype to, void *out);

/* What an absent item reads as. */
static inline const tcb_value *tcb_empty_value(tcb_ctype ctype)
{
    static const tcb_value zero = {.uuid = {{0}}};
    static const tcb_value no_text = {.string = {"", 0}};
    return ctype == TCB_AS_STRING ? &no_text : &zero;
}

/* A constant size makes each copy a move instead of a call. */
TCB_INLINE void tcb_copy_value(void *to, const void *from, size_t size)
{
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    default: memcpy(to, from, 16); break;
    }
}

#endif
