#include "format/parts.h"

#include "base/arith.h"

enum { SMALLEST_PART_SIZE = 2 + sizeof TCB_PART_ENDING - 1 + sizeof(uint64_t) };

/* A list must not lead a reader out of its folder, or a writer to remove anything but a part. */
static bool is_part_name(const char *name, size_t size)
{
    size_t ending = sizeof TCB_PART_ENDING - 1;
    return size >= ending && strlen(name) == size && !strchr(name, '/') &&
           !strcmp(name + size - ending, TCB_PART_ENDING);
}

/* The copy has a NUL after its `size` bytes. */
static tcb_status take_copy(tcb_input *in, uint64_t size, tcb_arena *arena, void *copy,
                            tcb_error *error)
{
    const uint8_t *bytes;
    uint8_t *made;
    TCB_TRY(tcb_input_take(in, size, &bytes, error));
    TCB_TRY(tcb_arena_allocate(arena, size + 1, &made, error));
    memcpy(made, bytes, (size_t)size);
    made[size] = 0;
    memcpy(copy, &made, sizeof made);
    return TCB_OK;
}

static tcb_status read_listed_part(tcb_input *in, size_t columns, tcb_arena *arena,
                                   tcb_listed_part *part, tcb_error *error)
{
    uint32_t size;
    const uint8_t *id;
    TCB_TRY(tcb_input_count(in, &size, error));
    TCB_TRY(take_copy(in, size, arena, &part->file, error));
    if (!is_part_name(part->file, size))
        return TCB_MALFORMED(in, error, "a part's name is not that of a " TCB_PART_ENDING " file");
    TCB_TRY(tcb_input_count(in, &part->rows, error));
    TCB_TRY(tcb_input_take(in, sizeof part->content_id, &id, error));
    part->content_id = tcb_load_u64(id);
    return take_copy(in, (uint64_t)columns * sizeof *part->bounds, arena, &part->bounds, error);
}

tcb_status tcb_part_list_read(tcb_input *in, tcb_arena *arena, tcb_part_list *list,
                              tcb_error *error)
{
    uint32_t columns, count;
    TCB_TRY(tcb_input_count(in, &columns, error));
    TCB_TRY(tcb_input_count(in, &count, error));
    if (!count || count > tcb_input_left(in) / SMALLEST_PART_SIZE)
        return TCB_MALFORMED(in, error, "the number of parts is out of range");
    tcb_listed_part *parts;
    TCB_TRY(tcb_arena_allocate(arena, (uint64_t)count * sizeof *parts, &parts, error));
    for (size_t i = 0; i < count; i++)
        TCB_TRY(read_listed_part(in, columns, arena, &parts[i], error));
    *list = (tcb_part_list){parts, count, columns};
    return tcb_input_left(in) ? TCB_MALFORMED(in, error, "the list goes on after its last part")
                              : TCB_OK;
}

tcb_status tcb_part_list_write(tcb_buffer *block, const tcb_part_list *list, tcb_error *error)
{
    TCB_TRY(tcb_buffer_append_counter(block, (int64_t)list->column_count, error));
    TCB_TRY(tcb_buffer_append_counter(block, (int64_t)list->count, error));
    for (const tcb_listed_part *part = list->parts; part < list->parts + list->count; part++) {
        size_t size = strlen(part->file);
        TCB_TRY(tcb_buffer_append_counter(block, (int64_t)size, error));
        TCB_TRY(tcb_buffer_append(block, part->file, size, error));
        TCB_TRY(tcb_buffer_append_counter(block, part->rows, error));
        TCB_TRY(tcb_buffer_append(block, &part->content_id, sizeof part->content_id, error));
        TCB_TRY(tcb_buffer_append(block, part->bounds, list->column_count * sizeof *part->bounds,
                                  error));
    }
    return block->size <= TCB_MAX_ROWS
               ? TCB_OK
               : TCB_FAIL(error, TCB_ERR_LIMIT,
                          "the list of parts is over 2 GiB; use larger parts");
}
