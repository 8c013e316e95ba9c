/* Mutates one block of a table, and then mends its length and the checksums. This takes the fuzzer
 * behind the checksums with no bypass in the library, and each finding is a file as it stands. */
#include <stdlib.h>

#include "base/arith.h"
#include "base/hash.h"
#include "format/root.h"
#include "fuzz/target.h"
#include "support/access_paths.h"

enum { MOST_BLOCKS = 64, ROOT = 0, SUMS = 1, CHUNK_SHIFT_AT = 1 };

typedef struct outline {
    uint8_t *data;
    size_t size, capacity;
    tcb_header header;
    bool extended;
    size_t length_at[MOST_BLOCKS]; /* where each descriptor holds its block's length */
    size_t bounds[MOST_BLOCKS + 1];
} outline;

static size_t block_size(const outline *file, size_t block)
{
    return file->bounds[block + 1] - file->bounds[block];
}

/* False unless the file has some blocks, and all of them lie within it. */
static bool trace_outline(outline *file)
{
    tcb_input in = {.data = file->data, .size = file->size};
    tcb_header *header = &file->header;
    if (tcb_header_read_clear(&in, true, header, NULL) < 0 ||
        tcb_header_read_rest(&in, header, NULL) < 0 || header->descriptors - 1 >= MOST_BLOCKS)
        return false;
    for (size_t i = 0; i < header->descriptors; i++) {
        tcb_descriptor descriptor;
        if (tcb_descriptor_read(&in, header->version, &descriptor, NULL) < 0)
            return false;
        file->length_at[i] = in.at - sizeof descriptor.size;
        if (i == ROOT)
            file->extended = descriptor.tag == TCB_TAG_ROOT && header->descriptors > SUMS;
    }
    file->bounds[0] = in.at;
    for (size_t i = 0; i < header->descriptors; i++) {
        if (tcb_input_skip(&in, tcb_load_u32(file->data + file->length_at[i]), NULL) < 0)
            return false;
        file->bounds[i + 1] = in.at;
    }
    return true;
}

static size_t room_for_block(const outline *file, size_t block)
{
    return file->capacity - file->size + block_size(file, block);
}

static void resize_block(outline *file, size_t block, size_t size)
{
    size_t old_end = file->bounds[block + 1], new_end = file->bounds[block] + size;
    memmove(file->data + new_end, file->data + old_end, file->size - old_end);
    tcb_store_u32(file->data + file->length_at[block], (uint32_t)size);
    file->size = file->size - old_end + new_end;
    demand(trace_outline(file));
}

/* Returns the new size, or with `keeps_size` the old one. */
static size_t mutate_bytes(uint8_t *bytes, size_t size, size_t capacity, bool keeps_size)
{
    capacity = keeps_size ? size : capacity;
    size_t mutated = capacity ? LLVMFuzzerMutate(bytes, size, capacity) : 0;
    return keeps_size ? size : mutated;
}

static void mutate_block(outline *file, size_t block, bool keeps_size)
{
    size_t size = block_size(file, block), room = room_for_block(file, block);
    uint8_t *bytes = memcpy(test_junk(room), file->data + file->bounds[block], size);
    size = mutate_bytes(bytes, size, room, keeps_size);
    resize_block(file, block, size);
    memcpy(file->data + file->bounds[block], bytes, size);
    free(bytes);
}

static void mend_sums(outline *file, unsigned shift)
{
    size_t size = 0;
    for (size_t i = SUMS + 1; i < file->header.descriptors; i++)
        size += TCB_CHECKSUM_SIZE * (size_t)tcb_chunk_count((uint32_t)block_size(file, i), shift);
    if (size > room_for_block(file, SUMS))
        return;
    resize_block(file, SUMS, size);
    uint8_t *sum = file->data + file->bounds[SUMS];
    size_t chunk = (size_t)1 << shift;
    for (size_t i = SUMS + 1; i < file->header.descriptors; i++) {
        size_t end = file->bounds[i + 1];
        for (size_t at = file->bounds[i]; at < end; at += chunk, sum += TCB_CHECKSUM_SIZE)
            tcb_store_u64(sum, tcb_hash(file->data + at, TCB_MIN(chunk, end - at), 0));
    }
}

static void mend_checksums(outline *file)
{
    if (block_size(file, ROOT) <= CHUNK_SHIFT_AT + TCB_CHECKSUM_SIZE)
        return;
    unsigned shift = file->data[file->bounds[ROOT] + CHUNK_SHIFT_AT];
    if (shift <= TCB_MAX_CHUNK_SHIFT)
        mend_sums(file, shift);
    size_t end = file->bounds[ROOT + 1] - TCB_CHECKSUM_SIZE;
    tcb_store_u64(file->data + end, tcb_root_checksum(file->data, end, file->header.version));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    test_random random = {seed};
    outline file = {.data = data, .size = size, .capacity = capacity};
    size_t choice = test_random_below(&random, 16);
    if (!trace_outline(&file) || choice == 0) {
        file.size = mutate_bytes(data, size, capacity, false);
    } else if (choice <= 3) {
        /* The counts and the descriptors. */
        size_t start = file.header.version >= TCB_SINCE_SIGNED_HEADER ? TCB_SIGNED_HEADER_SIZE : 0;
        mutate_bytes(data + start, file.bounds[0] - start, 0, true);
    } else {
        size_t block = test_random_below(&random, file.header.descriptors);
        bool undone = file.extended && block == SUMS;
        mutate_block(&file, undone ? file.header.descriptors - 1 : block, choice % 2);
    }
    if (trace_outline(&file) && file.extended && test_random_below(&random, 16))
        mend_checksums(&file);
    return file.size;
}
