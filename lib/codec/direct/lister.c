#include "codec/direct/lister.h"

#include "codec/raw/decode.h"

void tcb_lister_start(tcb_lister *lister, tcb_heap *heap, const tcb_shortcuts *stored)
{
    *lister = (tcb_lister){.writer.lists = &lister->lists, .lists.heap = heap};
    if (stored) {
        lister->stored = &stored->head;
        lister->expected = stored->lists;
    }
}

static tcb_status refuse_lists(const tcb_lister *lister, tcb_error *error)
{
    return TCB_MALFORMED(&lister->expected, error, "the block does not match its directory");
}

tcb_status tcb_lister_compare(tcb_lister *lister, tcb_error *error)
{
    size_t size = lister->lists.size;
    if (!lister->stored || !size)
        return TCB_OK;
    if (size > tcb_input_left(&lister->expected) ||
        memcmp(lister->lists.data, tcb_input_next(&lister->expected), size) != 0)
        return refuse_lists(lister, error);
    lister->expected.at += size;
    lister->lists.size = 0;
    return TCB_OK;
}

static tcb_status release_lister(tcb_lister *lister, tcb_status status)
{
    tcb_directory_release(&lister->writer);
    tcb_buffer_release(&lister->lists);
    return status;
}

tcb_status tcb_lister_keep(tcb_lister *lister, tcb_status status, tcb_arena *arena,
                           tcb_input *lists, tcb_error *error)
{
    uint8_t *copy = NULL;
    size_t size = lister->lists.size;
    if (status == TCB_OK)
        status = tcb_arena_allocate(arena, size, &copy, error);
    if (status == TCB_OK)
        memcpy(copy, lister->lists.data, size);
    *lists = (tcb_input){.data = copy, .size = size};
    return release_lister(lister, status);
}

tcb_status tcb_lister_end_comparing(tcb_lister *lister, tcb_status status, tcb_error *error)
{
    if (status == TCB_OK)
        status = tcb_lister_compare(lister, error);
    if (status == TCB_ABSENT || (status == TCB_OK && (tcb_input_left(&lister->expected) ||
                                                      memcmp(&lister->writer.head, lister->stored,
                                                             sizeof *lister->stored) != 0)))
        status = refuse_lists(lister, error);
    return release_lister(lister, status);
}

/* Adds the sizes to the lister or, without one, finds the greatest. */
static tcb_status pass_sizes(tcb_lister *lister, const tcb_size_source *source, uint32_t *greatest,
                             tcb_error *error)
{
    uint32_t sizes[TCB_TILE];
    tcb_position position = {.offset = source->start};
    for (size_t done = 0, step; done < source->count; done += step) {
        step = TCB_MIN(source->count - done, TCB_TILE);
        tcb_status status = source->next(source->context, &position, step, sizes, error);
        if (status != TCB_OK)
            return status;
        if (lister) {
            TCB_TRY(tcb_directory_add_offsets(&lister->writer, sizes, step, error));
            TCB_TRY(tcb_lister_compare(lister, error));
        }
        for (size_t i = 0; !lister && i < step; i++)
            *greatest = TCB_MAX(*greatest, sizes[i]);
    }
    return TCB_OK;
}

tcb_status tcb_list_offsets(tcb_lister *lister, tcb_offsets_kind kind,
                            const tcb_size_source *source, tcb_error *error)
{
    tcb_directory_writer *writer = &lister->writer;
    const tcb_directory_head *stored = lister->stored;
    bool rows = kind == TCB_ROW_OFFSETS;
    uint32_t greatest = 0;
    tcb_status status = stored ? TCB_OK : pass_sizes(NULL, source, &greatest, error);
    if (status != TCB_OK)
        return status;
    /* A writer may choose any size of group that works, so a comparison takes the stored one. */
    uint32_t group =
        stored ? (rows ? stored->rows : stored->items).group : tcb_offsets_group_for(greatest);
    tcb_directory_begin_offsets(writer, rows ? &writer->head.rows : &writer->head.items, group);
    status = pass_sizes(lister, source, &greatest, error);
    return status == TCB_OK ? tcb_directory_end_offsets(writer, error) : status;
}

static tcb_status measure_strings(void *block, tcb_position *position, size_t count,
                                  uint32_t *sizes, tcb_error *error)
{
    tcb_input in = tcb_block_input(block, position->offset);
    for (size_t i = 0; i < count; i++) {
        size_t start = in.at;
        tcb_string text;
        TCB_TRY(tcb_raw_text(&in, &text, error));
        sizes[i] = (uint32_t)(in.at - start);
        /* A counter is longer than it need be if it ends with a zero group. */
        if (TCB_UNLIKELY(sizes[i] > text.size + 1 && !text.data[-1]))
            return TCB_ABSENT;
    }
    position->offset = (uint32_t)in.at;
    return TCB_OK;
}

tcb_status tcb_list_strings(tcb_lister *lister, tcb_block *block, uint32_t start, uint32_t count,
                            tcb_error *error)
{
    const tcb_size_source source = {measure_strings, block, start, count};
    return tcb_list_offsets(lister, TCB_ITEM_OFFSETS, &source, error);
}
