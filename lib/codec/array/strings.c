/* A column of `bytes`: an int[] that is read as one string for each row. */
#include "codec/array/decode.h"
#include "codec/codec.h"
#include "codec/direct/direct.h"

static bool elements_are_bytes(const tcb_values *elements)
{
    const tcb_direct *direct = &elements->described;
    return tcb_values_direct(elements) && direct->field == TCB_FIELD_BITS && direct->width == 8 &&
           !direct->base;
}

static tcb_status narrow_elements(tcb_values *elements, uint8_t *out, tcb_error *error)
{
    TCB_LINE_ALIGNED int32_t tile[TCB_TILE];
    for (size_t done = 0, step; done < elements->count; done += step) {
        step = TCB_MIN(elements->count - done, TCB_TILE);
        TCB_TRY(tcb_values_read(elements, done, step, tile, error));
        if (!tcb_kernels()->narrow_bytes(tile, out + done, step))
            return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, elements->block->origin,
                               "a byte is outside 0-255 in the block");
    }
    return TCB_OK;
}

/* The stream is always direct, so its codec is never asked to walk. */
static const tcb_codec byte_strings_codec = {.bookmarks = false};

tcb_status tcb_arrays_as_strings(tcb_arrays *arrays, tcb_values *strings, tcb_arena *arena,
                                 tcb_error *error)
{
    tcb_values *elements = arrays->elements;
    tcb_direct *direct = &strings->described;
    *strings = (tcb_values){.count = arrays->rows,
                            .size = sizeof(tcb_string),
                            .ctype = TCB_AS_STRING,
                            .block = elements->block,
                            .codec = &byte_strings_codec,
                            .element = TCB_STRING,
                            .start = elements->start,
                            .in_array = true,
                            .direct = direct,
                            .described = {.value = TCB_VALUE_BYTES,
                                          .entries = elements->described.fields,
                                          .entry_count = arrays->rows,
                                          .offsets = arrays->offsets},
                            .lists = arrays->lists};
    if (!arrays->lists)
        TCB_TRY(tcb_arrays_build_offsets(arrays, &direct->offsets, arena, error));
    if (direct->offsets.total != elements->count)
        return tcb_refuse_directory(elements, error);
    if (elements_are_bytes(elements))
        return tcb_spans_open_groups(strings, arena, error);

    uint8_t *bytes;
    TCB_TRY(tcb_arena_allocate(arena, elements->count, &bytes, error));
    TCB_TRY(narrow_elements(elements, bytes, error));
    direct->entries = bytes;
    strings->in_memory = true;
    return tcb_offsets_check(&direct->offsets, arrays->lists, 0, arrays->rows, error);
}
