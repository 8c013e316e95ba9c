#include <stdlib.h>

#include "parser.h"

/* Blocks start small, so that a table of ten rows does not pay for a large one. */
enum { FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 1 << 20, ALIGNMENT = 8 };

typedef struct arena_block {
    struct arena_block *next;
    size_t size;
    _Alignas(ALIGNMENT) uint8_t bytes[];
} arena_block;

static bool grow(parse_arena *arena, size_t needed)
{
    size_t size = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK_SIZE;
    if (size > LARGEST_BLOCK_SIZE)
        size = LARGEST_BLOCK_SIZE;
    if (size < needed)
        size = needed;
    arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return false;
    block->next = arena->blocks;
    block->size = size;
    arena->blocks = block;
    arena->next = block->bytes;
    arena->room = size;
    return true;
}

void *parse_allocate(parser *in, uint64_t count, size_t width)
{
    parse_arena *arena = in->arena;
    if (in->failed)
        return NULL;
    if (count <= arena->budget / width) {
        size_t size = (size_t)count * width;
        size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        if ((arena->blocks && padded <= arena->room) || grow(arena, padded)) {
            arena->budget -= size;
            arena->room -= padded;
            arena->next += padded;
            return arena->next - padded;
        }
    }
    arena->exhausted = true;
    parse_fail(in);
    return NULL;
}

void parse_arena_free(parse_arena *arena)
{
    while (arena->blocks) {
        arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
