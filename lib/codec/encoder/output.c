#include "codec/encoder/output.h"

#include "codec/encoder/short_strings.h"
#include "codec/packed/encode.h"

enum {
    STRINGS_PER_STEP = 512,
    /* Room is reserved for a string up to this size. A longer one may straddle chunks. */
    LONGEST_WHOLE_STRING = 1024
};

static tcb_status write_field(tcb_block_output *out, const uint8_t *bytes, size_t size,
                              tcb_error *error)
{
    TCB_TRY(tcb_buffer_append(&out->fields, bytes, size, error));
    return tcb_spool_append(out->block, bytes, size, error);
}

tcb_status tcb_write_byte_field(tcb_block_output *out, unsigned byte, tcb_error *error)
{
    return write_field(out, &(uint8_t){(uint8_t)byte}, 1, error);
}

tcb_status tcb_write_counter_field(tcb_block_output *out, int64_t value, tcb_error *error)
{
    uint8_t bytes[TCB_COUNTER64_MAX_SIZE];
    return write_field(out, bytes, tcb_counter_put(bytes, value), error);
}

tcb_status tcb_keep_directory(tcb_block_output *out, tcb_status status, tcb_error *error)
{
    TCB_TRY(status);
    return tcb_spool_drain(out->lists, &out->pending, error);
}

void tcb_begin_string_offsets(tcb_block_output *out, const tcb_list *strings)
{
    int64_t longest = TCB_MAX(strings->end.summary.max, 0);
    tcb_directory_begin_offsets(
        &out->directory, &out->directory.head.items,
        tcb_offsets_group_for((uint32_t)longest + tcb_counter_size(longest)));
}

tcb_status tcb_add_offsets(tcb_block_output *out, const uint32_t *sizes, size_t count,
                           tcb_error *error)
{
    return tcb_keep_directory(out, tcb_directory_add_offsets(&out->directory, sizes, count, error),
                              error);
}

tcb_status tcb_end_offsets(tcb_block_output *out, tcb_error *error)
{
    return tcb_keep_directory(out, tcb_directory_end_offsets(&out->directory, error), error);
}

/* Writes at least one string, and goes on while the next fits in the chunk. */
static tcb_status write_some_strings(tcb_spool *block, const tcb_string *strings, size_t *count,
                                     uint32_t *sizes, tcb_error *error)
{
    enum { OVERHEAD = TCB_COUNTER32_MAX_SIZE + TCB_ENCODE_SLACK };
    uint8_t *next;
    TCB_TRY(tcb_spool_reserve(block, OVERHEAD + TCB_MIN(strings->size, LONGEST_WHOLE_STRING), &next,
                              error));
    const uint8_t *end = block->last.data + block->last.capacity;
    size_t done = 0;
    for (size_t most = *count; done < most; done++) {
        tcb_string string = strings[done];
        if (string.size + OVERHEAD > (size_t)(end - next))
            break;
        uint8_t *text = tcb_put_shortest_counter(next, (int32_t)string.size);
        sizes[done] = (uint32_t)((size_t)(text - next) + string.size);
        next = tcb_copy_bytes(text, string.data, string.size);
    }
    *count = TCB_MAX(done, 1);
    if (done) {
        tcb_spool_commit(block, next);
        return TCB_OK;
    }
    *sizes = (uint32_t)tcb_string_raw_size(*strings);
    tcb_spool_commit(block, tcb_put_shortest_counter(next, (int32_t)strings->size));
    return tcb_spool_append(block, (const uint8_t *)strings->data, strings->size, error);
}

tcb_status tcb_write_strings(tcb_block_output *out, const tcb_string *strings, size_t count,
                             bool with_offsets, tcb_error *error)
{
    uint32_t sizes[STRINGS_PER_STEP];
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, STRINGS_PER_STEP);
        TCB_TRY(write_some_strings(out->block, strings + done, &step, sizes, error));
        if (with_offsets)
            TCB_TRY(tcb_add_offsets(out, sizes, step, error));
    }
    return TCB_OK;
}
