#include "os/source.h"

#include <inttypes.h>

#include "base/arith.h"

enum {
    /* Below this, a lease, page faults and unmapping cost several times as much as reading. From
     * here on malloc() maps fresh pages for a copy, and those cost more still. */
    SMALLEST_MAPPED_SIZE = 128 << 10,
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
            return TCB_FAIL(error, TCB_ERR_STALE, "the file shrank while it was read");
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

static tcb_status read_within_limits(tcb_buffer *copy, tcb_file file, uint64_t length,
                                     const tcb_stream_limits *limits, bool *ended, tcb_error *error)
{
    TCB_TRY(fill_from_stream(copy, file, TCB_MIN(length, limits->start_size), ended, error));
    if (limits->check_start && copy->size == limits->start_size)
        TCB_TRY(limits->check_start(copy->data, copy->size, error));
    TCB_TRY(fill_from_stream(copy, file, TCB_MIN(length, limits->limit), ended, error));
    if (*ended || copy->size == length)
        return TCB_OK;
    uint8_t next;
    size_t got;
    TCB_TRY(tcb_file_read(file, &next, 1, &got, error));
    *ended = !got;
    return got ? TCB_FAIL(error, TCB_ERR_LIMIT,
                          "the stream is longer than the memory limit of %" PRIu64 " bytes",
                          limits->limit)
               : TCB_OK;
}

static tcb_status read_stream(tcb_buffer *copy, tcb_file file, uint64_t offset, uint64_t length,
                              const tcb_stream_limits *limits, tcb_error *error)
{
    TCB_TRY(skip_stream(file, offset, error));
    TCB_TRY(tcb_buffer_reserve(copy, STREAM_STEP, error));
    bool ended = false;
    TCB_TRY(limits ? read_within_limits(copy, file, length, limits, &ended, error)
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

TCB_INLINE tcb_status copy_source(tcb_source *source, tcb_file file, uint64_t offset, size_t size,
                                  tcb_heap *heap, tcb_error *error)
{
    tcb_buffer copy = {.heap = heap};
    return keep_copy(source, &copy, copy_range(&copy, file, offset, size, error));
}

static tcb_status copy_head(tcb_source *source, const tcb_file_range *range, tcb_heap *heap,
                            tcb_error *error)
{
    tcb_buffer head = {.heap = heap};
    tcb_status status = copy_range(&head, range->file, range->offset, HEAD_SIZE, error);
    source->head = head.data;
    source->head_size = head.capacity;
    return status;
}

static tcb_status map_or_copy(tcb_source *source, const tcb_file_range *range, tcb_mode mode,
                              tcb_heap *heap, tcb_error *error)
{
    bool large = range->size >= SMALLEST_MAPPED_SIZE;
    source->identity = range->identity;
    source->size = range->size;
    if (mode == TCB_MODE_MAP)
        source->data = tcb_os_map(&source->mapping, range->file, range->offset, range->size);
    else if (mode == TCB_MODE_AUTO && large)
        source->data = tcb_guard_map(&source->guard, range, heap);
    if (!source->data)
        TCB_TRY(copy_source(source, range->file, range->offset, range->size, heap, error));
    else if (range->size >= TCB_LARGE_TABLE)
        TCB_TRY(copy_head(source, range, heap, error));
    /* A writer may have come and gone before the guard was in place, or during a long copy. */
    if (large && !source->mapping.start && !tcb_file_is_as(range->file, &range->identity))
        return TCB_FAIL(error, TCB_ERR_STALE, "the file was written to while it was opened");
    return TCB_OK;
}

static tcb_status open_source(tcb_source *source, tcb_file_range range, uint64_t length,
                              tcb_mode mode, const tcb_stream_limits *limits, tcb_heap *heap,
                              tcb_error *error)
{
    *source = (tcb_source){0};
    tcb_path_kind kind;
    TCB_TRY(tcb_file_identify(range.file, &kind, &range.identity, error));
    if (kind != TCB_PATH_FILE) {
        tcb_buffer copy = {.heap = heap};
        return keep_copy(source, &copy,
                         read_stream(&copy, range.file, range.offset, length, limits, error));
    }

    if (length == TCB_TO_END && range.offset <= range.identity.size)
        length = range.identity.size - range.offset;
    if (!tcb_within(range.offset, length, range.identity.size))
        return fail_short_file(range.offset, error);
    if (length > PTRDIFF_MAX)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the file is over the limit of the address space");
    range.size = (size_t)length;
    tcb_status status = map_or_copy(source, &range, mode, heap, error);
    if (status < 0)
        tcb_source_close(source, heap);
    return status;
}

tcb_status tcb_source_open(tcb_source *source, const char *path, tcb_mode mode,
                           const tcb_stream_limits *limits, tcb_heap *heap, tcb_error *error)
{
    tcb_file_range range = {0};
    TCB_TRY(tcb_file_open(path, &range.file, error));
    tcb_status status = open_source(source, range, TCB_TO_END, mode, limits, heap, error);
    tcb_file_close(range.file);
    return status;
}

tcb_status tcb_source_open_unidentified(tcb_source *source, const char *path, tcb_mode mode,
                                        const tcb_stream_limits *limits, tcb_heap *heap,
                                        tcb_error *error)
{
    tcb_file_range range = {0};
    TCB_TRY(tcb_file_open(path, &range.file, error));
    size_t size = mode == TCB_MODE_MAP ? 0 : tcb_file_small_size(range.file, SMALLEST_MAPPED_SIZE);
    tcb_status status = size ? copy_source(source, range.file, 0, size, heap, error)
                             : open_source(source, range, TCB_TO_END, mode, limits, heap, error);
    tcb_file_close(range.file);
    return status;
}

tcb_status tcb_source_open_fd(tcb_source *source, int fd, uint64_t offset, uint64_t length,
                              tcb_mode mode, const tcb_stream_limits *limits, tcb_heap *heap,
                              tcb_error *error)
{
    tcb_file_range range = {.file = tcb_file_of_descriptor(fd), .shared = true, .offset = offset};
    return open_source(source, range, length, mode, limits, heap, error);
}

void tcb_source_advise(const tcb_source *source, const uint8_t *bytes, size_t size,
                       tcb_advice advice)
{
    if (tcb_source_is_mapped(source) && (uintptr_t)bytes - (uintptr_t)source->data < source->size)
        tcb_os_advise(bytes, size, advice);
}

void tcb_source_close(tcb_source *source, tcb_heap *heap)
{
    if (source->guard.mapping.start)
        tcb_guard_unmap(&source->guard);
    if (source->mapping.start)
        tcb_os_unmap(&source->mapping);
    tcb_release(heap, source->head, source->head_size);
    tcb_release(heap, source->copy, source->copy_size);
    *source = (tcb_source){0};
}
