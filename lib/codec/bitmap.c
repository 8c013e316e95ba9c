#include "codec/bitmap.h"

#include "codec/allowance.h"
#include "codec/cluster.h"
#include "kernels/kernels.h"

enum {
    /* A search usually ends nearby, so it starts with a small window. */
    FIRST_SEARCH_WINDOW = 256,
    /* Long enough for the kernel's widest loop, and still in the cache after its checksums. */
    COUNTING_WINDOW = 1 << 19
};

tcb_status tcb_bitmap_open(tcb_bitmap *bitmap, tcb_parser *parser, tcb_stream_role role,
                           uint32_t count, tcb_error *error)
{
    bitmap->stored = true;
    bitmap->count = count;
    uint32_t end;
    TCB_TRY(tcb_bytes_open(&bitmap->bytes, parser, role, tcb_bitmap_size(count), error));
    TCB_TRY(tcb_bytes_end(&bitmap->bytes, &end, error));
    parser->in = tcb_block_input(parser->block, end);
    return TCB_OK;
}

/* Drops the first `shift` bits of `size` bytes, and fills `count` bytes with the rest. */
static void shift_down(const uint8_t *in, size_t size, unsigned shift, uint8_t *out, size_t count)
{
    size_t i = 0;
    for (; i + 8 < size; i += 8)
        tcb_store_u64(out + i, tcb_bits_at(in, size, i * 8 + shift, 64));
    for (; i < count; i++)
        out[i] = (uint8_t)tcb_bits_at(in, size, i * 8 + shift, 8);
}

static tcb_status copy_bits(tcb_bitmap *bitmap, size_t first, size_t count, uint8_t *out,
                            tcb_error *error)
{
    uint8_t scratch[TCB_SPAN_BITS / 8 + 1];
    unsigned shift = first % 8;
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_SPAN_BITS);
        size_t size = tcb_bitmap_size(shift + step);
        const uint8_t *bytes;
        TCB_TRY(tcb_bytes_get(&bitmap->bytes, (first + done) / 8, size, scratch, &bytes, error));
        if (shift)
            shift_down(bytes, size, shift, out + done / 8, tcb_bitmap_size(step));
        else /* GCC makes a slow REP MOVSQ of a memcpy() whose size has a small bound. */
            memmove(out + done / 8, bytes, size);
    }
    return TCB_OK;
}

tcb_status tcb_bitmap_read(tcb_bitmap *bitmap, size_t first, size_t count, uint8_t *out,
                           tcb_error *error)
{
    if (bitmap->stored)
        TCB_TRY(copy_bits(bitmap, first, count, out, error));
    else
        tcb_fill_present(out, count);
    tcb_clear_padding(out, count);
    return TCB_OK;
}

static tcb_status gather_encoded_bits(tcb_bitmap *bitmap, const uint32_t *rows, size_t count,
                                      uint8_t *out, tcb_error *error)
{
    uint8_t range[TCB_CLUSTER_SPAN / 8];
    memset(out, 0, tcb_bitmap_size(count));
    for (size_t done = 0, span; done < count;) {
        size_t end = done + tcb_measure_cluster(rows + done, count - done, &span);
        uint32_t first = rows[done];
        TCB_TRY(copy_bits(bitmap, first, span, range, error));
        for (; done < end; done++)
            out[done / 8] |= (uint8_t)(tcb_bit(range, rows[done] - first) << done % 8);
    }
    return TCB_OK;
}

tcb_status tcb_bitmap_gather(tcb_bitmap *bitmap, const uint32_t *rows, size_t count, uint8_t *out,
                             tcb_error *error)
{
    if (!bitmap->stored || !count) {
        tcb_fill_present(out, count);
        return TCB_OK;
    }
    const uint8_t *bits = tcb_bytes_plain(&bitmap->bytes);
    if (!bits)
        return gather_encoded_bits(bitmap, rows, count, out, error);
    if (!atomic_load_explicit(&bitmap->checked, memory_order_acquire) &&
        bitmap->bytes.encoding == TCB_RAW)
        TCB_TRY(tcb_block_check_items(bitmap->bytes.block, (tcb_items){bits, 1, 1}, rows, count,
                                      error));
    tcb_kernels()->gather_bits(bits, rows, out, count);
    return TCB_OK;
}

tcb_status tcb_bitmap_lend(tcb_bitmap *bitmap, size_t first, size_t count, const uint8_t **bits,
                           tcb_error *error)
{
    if (!bitmap->stored || bitmap->bytes.encoding != TCB_RAW || first % 8)
        return TCB_ABSENT;
    return tcb_bytes_get(&bitmap->bytes, first / 8, tcb_bitmap_size(count), NULL, bits, error);
}

bool tcb_bitmap_finish_checks(tcb_bitmap *bitmap)
{
    const uint8_t *bits;
    if (bitmap->stored &&
        tcb_bytes_get(&bitmap->bytes, 0, tcb_bitmap_size(bitmap->count), NULL, &bits, NULL) < 0)
        return false;
    atomic_store_explicit(&bitmap->checked, true, memory_order_release);
    return true;
}

tcb_status tcb_bitmap_warm(tcb_bitmap *bitmap, tcb_arena *arena, tcb_error *error)
{
    if (!bitmap->stored)
        return TCB_OK;
    tcb_error failure;
    tcb_arena before = *arena;
    tcb_status status = tcb_bytes_warm(&bitmap->bytes, arena, &failure);
    return tcb_allowance_end(status, &failure, arena, before, error);
}

tcb_status tcb_bitmap_span(tcb_bitmap *bitmap, size_t first, size_t end, size_t window,
                           tcb_span *span, tcb_error *error)
{
    span->count = end - first;
    span->bits = NULL;
    span->present = true;
    if (!bitmap->stored)
        return TCB_OK;

    span->run = (tcb_byte_run){0};
    if (!tcb_bytes_plain(&bitmap->bytes))
        TCB_TRY(tcb_bytes_run(&bitmap->bytes, first / 8, &span->run, error));
    if (tcb_uniform_bits(span->run) >= window) {
        span->count = (size_t)TCB_MIN(span->count, tcb_uniform_bits(span->run) - first % 8);
        span->present = span->run.byte;
        return TCB_OK;
    }
    /* Ending on a byte spares the next span the shift. */
    span->count = TCB_MIN(span->count, window - first % 8);
    if (first % 8) {
        span->bits = span->scratch;
        return copy_bits(bitmap, first, span->count, span->scratch, error);
    }
    return tcb_bytes_get(&bitmap->bytes, first / 8, tcb_bitmap_size(span->count), span->scratch,
                         &span->bits, error);
}

/* Counts the ones of a span that starts at `first`, or of its stored run if that goes further. */
static size_t count_span(tcb_span *span, size_t first, size_t end)
{
    if (!span->bits)
        return span->present ? span->count : 0;
    size_t repeats = (size_t)TCB_MIN(span->run.count, (end - first) / 8);
    if (first % 8 || repeats * 8 <= span->count)
        return tcb_kernels()->count_bits(span->bits, span->count);
    span->count = repeats * 8;
    return repeats * tcb_kernels()->count_bits(&span->run.byte, 8);
}

tcb_status tcb_bitmap_count_ones(tcb_bitmap *bitmap, size_t first, size_t end, size_t *ones,
                                 tcb_error *error)
{
    tcb_span span;
    for (*ones = 0; first < end; first += span.count) {
        bool in_place = bitmap->stored && tcb_bytes_plain(&bitmap->bytes) && first % 8 == 0;
        size_t window = in_place ? COUNTING_WINDOW : TCB_SPAN_BITS;
        TCB_TRY(tcb_bitmap_span(bitmap, first, end, window, &span, error));
        *ones += count_span(&span, first, end);
    }
    return TCB_OK;
}

tcb_status tcb_bitmap_find(tcb_bitmap *bitmap, size_t first, size_t end, bool wanted, size_t *index,
                           tcb_error *error)
{
    tcb_span span;
    size_t window = FIRST_SEARCH_WINDOW;
    for (*index = first; *index < end; window = TCB_MIN(window * 4, TCB_SPAN_BITS)) {
        TCB_TRY(tcb_bitmap_span(bitmap, *index, end, window, &span, error));
        size_t passed = span.bits ? tcb_kernels()->find_bit(span.bits, span.count, wanted)
                        : span.present == wanted ? 0
                                                 : span.count;
        *index += passed;
        if (passed < span.count)
            break;
    }
    return TCB_OK;
}
