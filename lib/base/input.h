/* The bounded byte cursor, through which all parsing goes. */
#ifndef TCB_BASE_INPUT_H
#define TCB_BASE_INPUT_H

#include "base/counter.h"
#include "base/error.h"

typedef struct tcb_input {
    const uint8_t *data;
    size_t size;
    size_t at;       /* never past `size` */
    uint64_t origin; /* where `data` lies in the table, for messages */
} tcb_input;

#define TCB_MALFORMED(in, error, ...)                                                              \
    TCB_FAIL_AT(error, TCB_ERR_CORRUPT, (in)->origin + (in)->at, __VA_ARGS__)

TCB_INLINE size_t tcb_input_left(const tcb_input *in)
{
    return in->size - in->at;
}

TCB_INLINE const uint8_t *tcb_input_next(const tcb_input *in)
{
    return in->data + in->at;
}

TCB_INLINE tcb_status tcb_input_skip(tcb_input *in, uint64_t size, tcb_error *error)
{
    if (TCB_UNLIKELY(size > tcb_input_left(in)))
        return TCB_MALFORMED(in, error, "data ends early");
    in->at += (size_t)size;
    return TCB_OK;
}

TCB_INLINE tcb_status tcb_input_take(tcb_input *in, uint64_t size, const uint8_t **bytes,
                                     tcb_error *error)
{
    *bytes = tcb_input_next(in);
    return tcb_input_skip(in, size, error);
}

TCB_INLINE tcb_status tcb_input_u8(tcb_input *in, uint8_t *value, tcb_error *error)
{
    const uint8_t *bytes;
    TCB_TRY(tcb_input_take(in, 1, &bytes, error));
    *value = *bytes;
    return TCB_OK;
}

TCB_INLINE tcb_status tcb_input_u32(tcb_input *in, uint32_t *value, tcb_error *error)
{
    const uint8_t *bytes;
    TCB_TRY(tcb_input_take(in, sizeof *value, &bytes, error));
    *value = tcb_load_u32(bytes);
    return TCB_OK;
}

/* Steps over a counter of `length` bytes, where 0 stands for a malformed one. */
TCB_INLINE tcb_status tcb_input_pass_counter(tcb_input *in, size_t length, tcb_error *error)
{
    if (TCB_UNLIKELY(!length))
        return TCB_MALFORMED(in, error, "%s",
                             tcb_input_left(in) ? "a varint is unfinished or too large"
                                                : "data ends early");
    in->at += length;
    return TCB_OK;
}

TCB_INLINE tcb_status tcb_input_counter32(tcb_input *in, int32_t *value, tcb_error *error)
{
    size_t length = tcb_counter32_get(tcb_input_next(in), tcb_input_left(in), value);
    return tcb_input_pass_counter(in, length, error);
}

TCB_INLINE tcb_status tcb_input_counter64(tcb_input *in, int64_t *value, tcb_error *error)
{
    size_t length = tcb_counter_get(tcb_input_next(in), tcb_input_left(in), 64, value);
    return tcb_input_pass_counter(in, length, error);
}

/* A counter32 that may not be negative. */
TCB_INLINE tcb_status tcb_input_count(tcb_input *in, uint32_t *count, tcb_error *error)
{
    int32_t value;
    size_t length = tcb_counter32_get(tcb_input_next(in), tcb_input_left(in), &value);
    if (TCB_UNLIKELY(length && value < 0))
        return TCB_MALFORMED(in, error, "a count or length is negative");
    *count = (uint32_t)value;
    return tcb_input_pass_counter(in, length, error);
}

#endif
