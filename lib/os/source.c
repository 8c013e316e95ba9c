#include "os/source.h"

#include <inttypes.h>

#include "base/arith.h"

enum {
    /* Below this, mapping, faulting and unmapping cost more than reading. */
    SMALLEST_MAPPED_SIZE = 64 << 10,
    /* From this size on, little else is likely to be read from the pages of the head. */
    SMALLEST_SIZE_WITH_HEAD = 4 << 20,
    HEAD_SIZE = 2 << 10,
    STREAM_STEP = 4 << 10
};

static tcb_status copy_range(tcb_buffer *copy, tcb_file file, uint64_t offset, size_t size,
                             tcb_error *error)
{
    TCB_TRY(tcb_buffer_reserve(copy, size, error));
    for (size_t got; copy->size < size; copy->size += got) {
        TCB_TRY(tcb_file_read_at(file, offset + copy->size, copy->data + copy->size,
                                 size - copy->size, &got, error));
        if (!got)
            return TCB_FAIL(error, TCB_ERR_IO, "the file shrank while it was read");
    }
    return TCB_OK;
}

static tcb_status fail_short_file(uint64_t offset, tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_RANGE,
                    "the range from offset %" PRIu64 " goes past the end of the file", offset);
}

static tcb_status skip_stream(tcb_file file, uint64_t offset, tcb_error *error)
{
    uint8_t dropped[STREAM_STEP];
    size_t got;
    for (uint64_t left = offset; left; left -= got) {
        TCB_TRY(tcb_file_read(file, dropped, (size_t)TCB_MIN(left, sizeof dropped), &got, error));
        if (!got)
            return fail_short_file(offset, error);
    }
    return TCB_OK;
}

/* Reads until the copy holds `size` bytes or the stream ends. A full copy grows only once it is
 * known that more has come. */
static tcb_status fill_from_stream(tcb_buffer *copy, tcb_file file, uint64_t size, bool *ended,
                                   tcb_error *error)
{
    while (!*ended && copy->size < size) {
        uint8_t spill[STREAM_STEP];
        size_t room = copy->capacity - copy->size;
        size_t wanted = (size_t)TCB_MIN(size - copy->size, room ? room : sizeof spill);
        size_t got;
        TCB_TRY(tcb_file_read(file, room ? copy->data + copy->size : spill, wanted, &got, error));
        if (room)
            copy->size += got;
        else
            TCB_TRY(tcb_buffer_append(copy, spill, got, error));
        *ended = !got;
    }
    return TCB_OK;
}

static tcb_status guard_stream(tcb_buffer *copy, tcb_file file, uint64_t length,
                               const tcb_stream_guard *guard, bool *ended, tcb_error *error)
{
    TCB_TRY(fill_from_stream(copy, file, TCB_MIN(length, guard->start_size), ended, error));
    if (copy->size == guard->start_size)
        TCB_TRY(guard->check_start(copy->data, copy->size, error));
    TCB_TRY(fill_from_stream(copy, file, TCB_MIN(length, guard->limit), ended, error));
    if (*ended || copy->size == length)
        return TCB_OK;
    uint8_t next;
    size_t got;
    TCB_TRY(tcb_file_read(file, &next, 1, &got, error));
    *ended = !got;
    return got ? TCB_FAIL(error, TCB_ERR_LIMIT,
                          "the stream is longer than the memory limit of %" PRIu64 " bytes",
                          guard->limit)
               : TCB_OK;
}

static tcb_status read_stream(tcb_buffer *copy, tcb_file file, uint64_t offset, uint64_t length,
                              const tcb_stream_guard *guard, tcb_error *error)
{
    TCB_TRY(skip_stream(file, offset, error));
    TCB_TRY(tcb_buffer_reserve(copy, STREAM_STEP, error));
    bool ended = false;
    TCB_TRY(guard ? guard_stream(copy, file, length, guard, &ended, error)
                  : fill_from_stream(copy, file, length, &ended, error));
    return ended && length != TCB_TO_END ? fail_short_file(offset, error) : TCB_OK;
}

static tcb_status keep_copy(tcb_source *source, tcb_buffer *copy, tcb_status status)
{
    if (status < 0) {
        tcb_buffer_release(copy);
        return status;
    }
    source->data = source->copy = copy->data;
    source->size = copy->size;
    source->copy_size = copy->capacity;
    return TCB_OK;
}

static tcb_status copy_head(tcb_source *source, tcb_file file, uint64_t offset, tcb_heap *heap,
                            tcb_error *error)
{
    tcb_buffer head = {.heap = heap};
    tcb_status status = copy_range(&head, file, offset, HEAD_SIZE, error);
    source->head = head.data;
    source->head_size = head.capacity;
    if (status < 0) {
        tcb_source_close(source, heap);
        *source = (tcb_source){0};
    }
    return status;
}

tcb_status tcb_source_open_range(tcb_source *source, tcb_file file, uint64_t offset,
                                 uint64_t length, tcb_mode mode, const tcb_stream_guard *guard,
                                 tcb_heap *heap, tcb_error *error)
{
    *source = (tcb_source){0};
    tcb_buffer copy = {.heap = heap};
    tcb_path_kind kind;
    tcb_file_identity identity;
    TCB_TRY(tcb_file_identify(file, &kind, &identity, error));
    if (kind != TCB_PATH_FILE)
        return keep_copy(source, &copy, read_stream(&copy, file, offset, length, guard, error));

    source->identity = identity;
    if (length == TCB_TO_END && offset <= identity.size)
        length = identity.size - offset;
    if (!tcb_within(offset, length, identity.size))
        return fail_short_file(offset, error);
    if (length > PTRDIFF_MAX)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the file is over the limit of the address space");

    size_t size = (size_t)length;
    if (mode == TCB_MODE_MAP || (mode == TCB_MODE_AUTO && size >= SMALLEST_MAPPED_SIZE))
        source->data = tcb_os_map(&source->mapping, file, offset, size);
    if (!source->data)
        return keep_copy(source, &copy, copy_range(&copy, file, offset, size, error));
    source->size = size;
    return size < SMALLEST_SIZE_WITH_HEAD ? TCB_OK : copy_head(source, file, offset, heap, error);
}

tcb_status tcb_source_open(tcb_source *source, const char *path, tcb_mode mode,
                           const tcb_stream_guard *guard, tcb_heap *heap, tcb_error *error)
{
    tcb_file file;
    TCB_TRY(tcb_file_open(path, &file, error));
    tcb_status status =
        tcb_source_open_range(source, file, 0, TCB_TO_END, mode, guard, heap, error);
    tcb_file_close(file);
    return status;
}

void tcb_source_close(tcb_source *source, tcb_heap *heap)
{
    if (source->mapping.start)
        tcb_os_unmap(&source->mapping);
    tcb_release(heap, source->head, source->head_size);
    tcb_release(heap, source->copy, source->copy_size);
}
