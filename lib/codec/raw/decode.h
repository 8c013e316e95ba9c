/* Elements in their RAW form. Checksums are the caller's to check. */
#ifndef TCB_CODEC_RAW_DECODE_H
#define TCB_CODEC_RAW_DECODE_H

#include "base/input.h"
#include "tcbmap/types.h"

/* A string's bytes, which are not checked to be UTF-8. */
TCB_INLINE tcb_status tcb_raw_text(tcb_input *in, tcb_string *text, tcb_error *error)
{
    uint32_t size;
    TCB_TRY(tcb_input_count(in, &size, error));
    if (TCB_UNLIKELY(size > tcb_input_left(in)))
        return TCB_MALFORMED(in, error, "a string goes past the end of its block");
    *text = (tcb_string){(const char *)tcb_input_next(in), size};
    in->at += size;
    return TCB_OK;
}

TCB_MUST_CHECK tcb_status tcb_raw_skip(tcb_input *in, tcb_element element, size_t count,
                                       tcb_error *error);

/* Fills `out` with the element's own C type. Strings point into the input. */
TCB_MUST_CHECK tcb_status tcb_raw_read(tcb_input *in, tcb_element element, size_t count, void *out,
                                       tcb_error *error);

#endif
