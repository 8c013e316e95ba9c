#include "codec/raw/decode.h"

#include "format/format.h"
#include "kernels/kernels.h"

static tcb_status pass_varints(tcb_input *in, tcb_progress done, size_t wanted, tcb_error *error)
{
    in->at += done.bytes;
    return done.items == wanted ? TCB_OK : tcb_input_pass_counter(in, 0, error);
}

tcb_status tcb_raw_skip(tcb_input *in, tcb_element element, size_t count, tcb_error *error)
{
    if (element == TCB_ENUM)
        return pass_varints(
            in, tcb_kernels()->skip_varints(tcb_input_next(in), tcb_input_left(in), count), count,
            error);
    if (element != TCB_STRING)
        return tcb_input_skip(in, (uint64_t)count * tcb_raw_width(element), error);
    tcb_input local = *in; /* a copy stays in registers */
    for (size_t i = 0; i < count; i++) {
        tcb_string text;
        TCB_TRY(tcb_raw_text(&local, &text, error));
    }
    in->at = local.at;
    return TCB_OK;
}

/* Checks the `count` strings that lie in [from, to), with nothing but ASCII between them. */
static tcb_status check_stretch(const tcb_input *in, size_t from, size_t to,
                                const tcb_string *strings, size_t count, tcb_error *error)
{
    if (TCB_LIKELY(tcb_kernels()->is_utf8(in->data + from, to - from)))
        return TCB_OK;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *text = (const uint8_t *)strings[i].data;
        if (!tcb_kernels()->is_utf8(text, strings[i].size)) {
            from = (size_t)(text - in->data);
            break;
        }
    }
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, in->origin + from, "a string is not UTF-8");
}

/* A one-byte length is ASCII, so short strings are checked together with the lengths between them.
 */
static tcb_status read_strings(tcb_input *in, size_t count, tcb_string *out, tcb_error *error)
{
    tcb_input local = *in;
    size_t stretch_start = local.at;
    size_t stretch_first = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = local.at;
        tcb_string text;
        TCB_TRY(tcb_raw_text(&local, &text, error));
        out[i] = text;
        if (TCB_UNLIKELY(local.at - start != text.size + 1)) {
            TCB_TRY(check_stretch(in, stretch_start, start, out + stretch_first, i - stretch_first,
                                  error));
            stretch_start = local.at - text.size;
            stretch_first = i;
        }
    }
    in->at = local.at;
    return check_stretch(in, stretch_start, local.at, out + stretch_first, count - stretch_first,
                         error);
}

/* Any byte but 0 is true. Eight at a time, a carry sets the top bit of each such byte. */
static void copy_bools(const uint8_t *bytes, size_t count, uint8_t *out)
{
    const uint64_t low = UINT64_C(0x7F7F7F7F7F7F7F7F);
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        uint64_t word = tcb_load_u64(bytes + i);
        tcb_store_u64(out + i, ((((word & low) + low) | word) & ~low) >> 7);
    }
    for (; i < count; i++)
        out[i] = bytes[i] != 0;
}

tcb_status tcb_raw_read(tcb_input *in, tcb_element element, size_t count, void *out,
                        tcb_error *error)
{
    if (element == TCB_STRING)
        return read_strings(in, count, out, error);
    if (element == TCB_ENUM)
        return pass_varints(
            in, tcb_kernels()->decode_varints(tcb_input_next(in), tcb_input_left(in), out, count),
            count, error);
    const uint8_t *bytes;
    uint64_t size = (uint64_t)count * tcb_raw_width(element);
    TCB_TRY(tcb_input_take(in, size, &bytes, error));
    if (element == TCB_BOOL)
        copy_bools(bytes, count, out);
    else
        memcpy(out, bytes, (size_t)size);
    return TCB_OK;
}
