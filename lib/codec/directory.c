#include "codec/directory.h"

enum { HEAD_FIELDS = sizeof(tcb_directory_head) / sizeof(uint32_t), LARGEST_GROUP = 1 << 16 };

_Static_assert(HEAD_FIELDS == 8, "a head is stored as a byte of flags, then its non-zero fields");

tcb_status tcb_directory_put_head(const tcb_directory_head *head, tcb_buffer *out, tcb_error *error)
{
    uint32_t fields[HEAD_FIELDS];
    uint8_t bytes[1 + HEAD_FIELDS * TCB_COUNTER32_MAX_SIZE] = {0};
    size_t size = 1;
    memcpy(fields, head, sizeof fields);
    for (unsigned i = 0; i < HEAD_FIELDS; i++) {
        if (!fields[i])
            continue;
        bytes[0] |= (uint8_t)(1U << i);
        size += tcb_counter_put(bytes + size, fields[i]);
    }
    return tcb_buffer_append(out, bytes, size, error);
}

static bool is_group_size(uint32_t group)
{
    return group <= LARGEST_GROUP && !(group & (group - 1));
}

tcb_status tcb_directory_read_head(tcb_input *in, tcb_directory_head *head, tcb_error *error)
{
    uint32_t fields[HEAD_FIELDS] = {0};
    uint8_t flags;
    TCB_TRY(tcb_input_u8(in, &flags, error));
    for (unsigned i = 0; flags >> i; i++)
        if (flags >> i & 1)
            TCB_TRY(tcb_input_count(in, &fields[i], error));
    memcpy(head, fields, sizeof fields);
    if (!is_group_size(head->rows.group) || !is_group_size(head->items.group) ||
        head->counter_width > TCB_COUNTER32_MAX_SIZE || head->length_width > TCB_COUNTER32_MAX_SIZE)
        return TCB_MALFORMED(in, error, "a field is out of range in the directory head that ends");
    return TCB_OK;
}

void tcb_directory_release(tcb_directory_writer *writer)
{
    tcb_buffer_release(&writer->upper);
}

static void begin_list(tcb_directory_writer *writer)
{
    *writer = (tcb_directory_writer){
        .lists = writer->lists, .head = writer->head, .upper.heap = writer->lists->heap};
}

static tcb_status end_list(tcb_directory_writer *writer, tcb_error *error)
{
    TCB_TRY(tcb_buffer_append(writer->lists, writer->upper.data, writer->upper.size, error));
    tcb_directory_release(writer);
    return TCB_OK;
}

uint32_t tcb_offsets_group_for(uint32_t greatest)
{
    /* In a group this small, the bases alone tell where an item lies to within a cache line or so,
     * which lets a lookup ask for a key's text before it has the offset. */
    uint32_t group = 128;
    while (group > 1 && (uint64_t)group * greatest > UINT16_MAX)
        group /= 2;
    return group;
}

void tcb_directory_begin_offsets(tcb_directory_writer *writer, tcb_offsets_head *offsets,
                                 uint32_t group)
{
    begin_list(writer);
    writer->offsets = offsets;
    *offsets = (tcb_offsets_head){.group = group};
}

tcb_status tcb_directory_add_offsets(tcb_directory_writer *writer, const uint32_t *sizes,
                                     size_t count, tcb_error *error)
{
    uint32_t group = writer->offsets->group;
    tcb_buffer *lows = writer->lists;
    tcb_buffer *bases = group > 1 ? &writer->upper : writer->lists;
    TCB_TRY(tcb_buffer_reserve(lows, (uint64_t)count * sizeof(uint16_t), error));
    uint32_t offset = writer->offsets->total;
    for (size_t i = 0; i < count;) {
        uint32_t in_group = (uint32_t)(writer->added + i) & (group - 1);
        if (!in_group) {
            writer->base = offset;
            TCB_TRY(tcb_buffer_append(bases, &offset, sizeof offset, error));
        }
        size_t end = TCB_MIN(count, i + group - in_group);
        uint64_t span = offset - writer->base;
        if (group == 1) {
            offset += sizes[i++];
            continue;
        }
        uint8_t *low = lows->data + lows->size;
        lows->size += (end - i) * sizeof(uint16_t);
        for (; i < end; i++, low += sizeof(uint16_t)) {
            memcpy(low, &(uint16_t){(uint16_t)offset}, sizeof(uint16_t));
            offset += sizes[i];
            span += sizes[i];
        }
        if (span > UINT16_MAX)
            return TCB_FAIL(error, TCB_ERR_CORRUPT, "a group of offsets spans over 65535");
    }
    writer->added += (uint32_t)count;
    writer->offsets->total = offset;
    return TCB_OK;
}

tcb_status tcb_directory_end_offsets(tcb_directory_writer *writer, tcb_error *error)
{
    /* Both levels are padded to a multiple of 8 bytes, which keeps ranks within a cache line. */
    static const uint32_t zeros[2];
    tcb_offsets_head head = *writer->offsets;
    uint32_t count = writer->added;
    TCB_TRY(tcb_directory_add_offsets(writer, zeros, 1, error));
    if (head.group > 1)
        TCB_TRY(tcb_buffer_append(writer->lists, zeros, (3 - count % 4) * sizeof(uint16_t), error));
    TCB_TRY(end_list(writer, error));
    return tcb_buffer_append(writer->lists, zeros, count / head.group % 2 ? 0 : sizeof *zeros,
                             error);
}

void tcb_directory_begin_runs(tcb_directory_writer *writer, uint32_t items, uint32_t runs)
{
    begin_list(writer);
    writer->items = items;
    writer->head.runs = runs;
}

static tcb_status put_rank(tcb_buffer *level, uint32_t starts, uint32_t before, tcb_error *error)
{
    const uint32_t rank[] = {starts, before};
    return tcb_buffer_append(level, rank, sizeof rank, error);
}

static tcb_status extend_upper_level(tcb_directory_writer *writer, uint32_t word, tcb_error *error)
{
    while (writer->upper.size <= (size_t)(word / TCB_RANK_ITEMS) * TCB_RANK_SIZE)
        TCB_TRY(put_rank(&writer->upper, 0, writer->ranks, error));
    return TCB_OK;
}

/* Writes the current rank, and what stands for those without a start between it and `word`. */
static tcb_status advance_to_word(tcb_directory_writer *writer, uint32_t word, tcb_error *error)
{
    TCB_TRY(put_rank(writer->lists, writer->starts, writer->before, error));
    if (tcb_runs_are_long(writer->items, writer->head.runs)) {
        TCB_TRY(extend_upper_level(writer, writer->word, error));
        uint8_t *upper = writer->upper.data + writer->upper.size - TCB_RANK_SIZE;
        tcb_store_u32(upper, tcb_load_u32(upper) | UINT32_C(1) << writer->word % TCB_RANK_ITEMS);
        writer->ranks++;
        TCB_TRY(extend_upper_level(writer, word - 1, error));
    } else {
        for (uint32_t empty = writer->word + 1; empty < word; empty++)
            TCB_TRY(put_rank(writer->lists, 0, writer->added, error));
    }
    writer->word = word;
    writer->starts = 0;
    writer->before = writer->added;
    return TCB_OK;
}

tcb_status tcb_directory_add_runs(tcb_directory_writer *writer, const uint32_t *lengths,
                                  size_t count, tcb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (writer->item / TCB_RANK_ITEMS != writer->word)
            TCB_TRY(advance_to_word(writer, writer->item / TCB_RANK_ITEMS, error));
        writer->starts |= UINT32_C(1) << writer->item % TCB_RANK_ITEMS;
        writer->item += lengths[i];
        writer->added++;
    }
    return TCB_OK;
}

tcb_status tcb_directory_end_runs(tcb_directory_writer *writer, tcb_error *error)
{
    TCB_TRY(advance_to_word(writer, (uint32_t)tcb_divide_up(writer->items, TCB_RANK_ITEMS), error));
    return end_list(writer, error);
}
