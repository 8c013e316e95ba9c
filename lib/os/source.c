#include "os/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"

enum {
    /* Below this, mapping, faulting and unmapping cost more than reading. */
    SMALLEST_MAPPED_SIZE = 64 << 10,
    /* From this size on, little else is likely to be read from the pages of the head. */
    SMALLEST_SIZE_WITH_HEAD = 4 << 20,
    HEAD_SIZE = 2 << 10,
    STREAM_STEP = 64 << 10,
    LARGEST_READ = 1 << 30
};

void tcb_error_set_errno(tcb_error *error, const char *action)
{
    int cause = errno;
    tcb_error_set(error, TCB_ERR_IO, TCB_NO_OFFSET, "%s: %s", action, strerror(cause));
    if (error)
        error->system_error = cause;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool map_range(tcb_source *source, int fd, uint64_t offset, size_t size)
{
    size_t lead = (size_t)(offset % page_size());
    void *mapping = mmap(NULL, lead + size, PROT_READ, MAP_SHARED, fd, (off_t)(offset - lead));
    if (mapping == MAP_FAILED)
        return false;
    source->mapping = mapping;
    source->mapping_size = lead + size;
    source->data = (const uint8_t *)mapping + lead;
    source->size = size;
    return true;
}

static tcb_status copy_range(tcb_buffer *copy, int fd, uint64_t offset, size_t size,
                             tcb_error *error)
{
    TCB_TRY(tcb_buffer_reserve(copy, size, error));
    while (copy->size < size) {
        ssize_t got = pread(fd, copy->data + copy->size, TCB_MIN(size - copy->size, LARGEST_READ),
                            (off_t)(offset + copy->size));
        if (got == 0)
            return TCB_FAIL(error, TCB_ERR_IO, "the file shrank while it was read");
        if (got < 0 && errno != EINTR)
            return TCB_FAIL_ERRNO(error, "cannot read");
        copy->size += (size_t)TCB_MAX(got, 0);
    }
    return TCB_OK;
}

static tcb_status fail_short_file(uint64_t offset, tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_RANGE,
                    "the range from offset %" PRIu64 " goes past the end of the file", offset);
}

static tcb_status read_stream(tcb_buffer *copy, int fd, uint64_t offset, uint64_t length,
                              tcb_error *error)
{
    uint64_t to_drop = offset;
    while (to_drop || copy->size < length) {
        TCB_TRY(tcb_buffer_reserve(copy, STREAM_STEP, error));
        uint64_t wanted = to_drop ? to_drop : length - copy->size;
        ssize_t got = read(fd, copy->data + copy->size, (size_t)TCB_MIN(wanted, STREAM_STEP));
        if (got == 0)
            return to_drop || length != TCB_TO_END ? fail_short_file(offset, error) : TCB_OK;
        if (got < 0 && errno != EINTR)
            return TCB_FAIL_ERRNO(error, "cannot read");
        if (to_drop)
            to_drop -= (size_t)TCB_MAX(got, 0);
        else
            copy->size += (size_t)TCB_MAX(got, 0);
    }
    return TCB_OK;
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

tcb_status tcb_source_open_fd(tcb_source *source, int fd, uint64_t offset, uint64_t length,
                              tcb_mode mode, tcb_heap *heap, tcb_error *error)
{
    *source = (tcb_source){0};
    tcb_buffer copy = {.heap = heap};
    struct stat facts;
    if (fstat(fd, &facts) != 0)
        return TCB_FAIL_ERRNO(error, "cannot read");
    if (!S_ISREG(facts.st_mode))
        return keep_copy(source, &copy, read_stream(&copy, fd, offset, length, error));

    uint64_t file_size = (uint64_t)facts.st_size;
    source->identity = tcb_identity_of(&facts);
    if (length == TCB_TO_END && offset <= file_size)
        length = file_size - offset;
    if (!tcb_within(offset, length, file_size))
        return fail_short_file(offset, error);
    if (length > PTRDIFF_MAX)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the file is over the limit of the address space");

    bool map = mode == TCB_MODE_MAP || (mode == TCB_MODE_AUTO && length >= SMALLEST_MAPPED_SIZE);
    if (map && map_range(source, fd, offset, (size_t)length)) {
        if (length < SMALLEST_SIZE_WITH_HEAD)
            return TCB_OK;
        tcb_status status = copy_range(&copy, fd, offset, HEAD_SIZE, error);
        source->head = copy.data;
        source->head_size = copy.capacity;
        if (status < 0) {
            tcb_source_close(source, heap);
            *source = (tcb_source){0};
        }
        return status;
    }
    return keep_copy(source, &copy, copy_range(&copy, fd, offset, (size_t)length, error));
}

tcb_status tcb_source_open(tcb_source *source, const char *path, tcb_mode mode, tcb_heap *heap,
                           tcb_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return TCB_FAIL_ERRNO(error, "cannot open");
    tcb_status status = tcb_source_open_fd(source, fd, 0, TCB_TO_END, mode, heap, error);
    close(fd);
    return status;
}

void tcb_source_close(tcb_source *source, tcb_heap *heap)
{
    if (source->mapping)
        munmap(source->mapping, source->mapping_size);
    tcb_release(heap, source->head, source->head_size);
    tcb_release(heap, source->copy, source->copy_size);
}

void tcb_os_advise(const uint8_t *bytes, size_t size, tcb_advice advice)
{
    size_t lead = (uintptr_t)bytes % page_size();
    madvise((void *)(bytes - lead), lead + size,
            advice == TCB_ADVISE_PREFETCH ? MADV_WILLNEED : MADV_DONTNEED);
}
