#include "import/tape.h"

#include <stdlib.h>

#include "cli/report.h"

/* Blocks start small for tables of many columns, and stay small enough to be given back one by
 * one while the writer's copy grows. */
enum { FIRST_BLOCK_SIZE = 64, LARGEST_BLOCK_SIZE = 1 << 20 };

struct tape_block {
    tape_block *next;
    size_t size; /* its room while it is the last, and then what was used of it */
    uint8_t bytes[];
};

void tape_grow(tape *values, size_t room)
{
    size_t size = FIRST_BLOCK_SIZE;
    if (values->last)
        size = values->last->size < LARGEST_BLOCK_SIZE / 2 ? 2 * values->last->size
                                                           : LARGEST_BLOCK_SIZE;
    if (size < room)
        size = room;
    tape_block *block = reallocate(NULL, 1, sizeof *block + size);
    block->next = NULL;
    block->size = size;
    if (values->last) {
        values->last->size = (size_t)(values->at - values->last->bytes);
        values->last->next = block;
    } else {
        values->first = block;
    }
    values->last = block;
    values->at = block->bytes;
    values->end = block->bytes + size;
}

tape_reader tape_next_block(const tape *values, const tape_block *block)
{
    tape_block *next = block ? block->next : values->first;
    return (tape_reader){next->bytes, next->bytes + next->size, next};
}

static void free_blocks_before(tape *values, const tape_block *kept)
{
    while (values->first != kept) {
        tape_block *next = values->first->next;
        free(values->first);
        values->first = next;
    }
}

void tape_free_before(tape *values, const tape_reader *reader)
{
    if (reader->block)
        free_blocks_before(values, reader->block);
}

void tape_free(tape *values)
{
    free_blocks_before(values, NULL);
    *values = (tape){0};
}
