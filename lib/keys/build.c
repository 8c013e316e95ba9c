/* Writing an index's sections from its sorted keys. */
#include "keys/build.h"

/* A section that is written from its start to its end, a few kilobytes at a time. */
typedef struct index_section {
    uint64_t at;
    uint64_t end;
    size_t held;
    uint8_t bytes[2 * sizeof(uint32_t) * TCB_KEY_BATCH];
} index_section;

/* A key on its way into the map. */
typedef struct map_entry {
    uint64_t word; /* its slot in a direct map, and otherwise what it is filed under */
    uint32_t target;
} map_entry;

typedef struct index_writer {
    const tcb_key_stream *stream;
    const tcb_key_head *head;
    const tcb_key_output *output;
    tcb_key_sections at;
    index_section levels[TCB_MAX_TREE_LEVELS], groups, order;
    uint64_t window_at; /* from the first slot; the pass at 0 also writes the other sections */
    size_t window_size;
} index_writer;

/* How far a pass has come. The latest key stays open until the next one leads. */
typedef struct key_pass {
    size_t position;
    uint32_t groups;
    uint64_t open_word;
    uint32_t open_position;
    uint32_t open_row;
    size_t closed_count;
    map_entry closed[TCB_KEY_BATCH];
} key_pass;

static tcb_status fail_changed_keys(tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_STALE, "the keys changed while their index was being made");
}

static tcb_status flush_section(const index_writer *writer, index_section *section,
                                tcb_error *error)
{
    size_t size = section->held;
    if (size > section->end - section->at)
        return fail_changed_keys(error);
    section->held = 0;
    section->at += size;
    const tcb_key_output *output = writer->output;
    return size ? output->write(output->context, section->at - size, section->bytes, size, error)
                : TCB_OK;
}

TCB_INLINE tcb_status add_to_section(const index_writer *writer, index_section *section,
                                     const void *bytes, size_t size, tcb_error *error)
{
    if (size > sizeof section->bytes - section->held)
        TCB_TRY(flush_section(writer, section, error));
    memcpy(section->bytes + section->held, bytes, size);
    section->held += size;
    return TCB_OK;
}

/* Fills the rest of a section, which is less than a cache line or exactly one, with `padding`. */
static tcb_status end_section(const index_writer *writer, index_section *section, uint8_t padding,
                              tcb_error *error)
{
    TCB_TRY(flush_section(writer, section, error));
    if (section->end - section->at > TCB_NODE_SIZE)
        return fail_changed_keys(error);
    section->held = (size_t)(section->end - section->at);
    memset(section->bytes, padding, section->held);
    return flush_section(writer, section, error);
}

static void start_section(index_section *section, uint64_t at, uint64_t end)
{
    section->at = at;
    section->end = end;
    section->held = 0;
}

/* The last ordinal of each full node goes into the level above as well. */
static tcb_status add_sample(index_writer *writer, size_t number, uint64_t ordinal,
                             tcb_error *error)
{
    for (unsigned level = 0;; level++, number >>= TCB_NODE_SHIFT) {
        TCB_TRY(add_to_section(writer, &writer->levels[level], &ordinal, sizeof ordinal, error));
        if (level + 1 >= writer->at.height || (number + 1) % TCB_NODE_ORDINALS)
            return TCB_OK;
    }
}

static tcb_status add_order_and_samples(index_writer *writer, size_t position,
                                        const tcb_key_batch *batch, tcb_error *error)
{
    if (writer->head->order == TCB_ORDER_LISTED)
        TCB_TRY(add_to_section(writer, &writer->order, batch->rows, 4 * batch->count, error));
    if (writer->head->map == TCB_MAP_ARITHMETIC)
        return TCB_OK;
    for (size_t i = (0 - position) % TCB_KEY_SAMPLE_INTERVAL; i < batch->count;
         i += TCB_KEY_SAMPLE_INTERVAL)
        TCB_TRY(add_sample(writer, (position + i) / TCB_KEY_SAMPLE_INTERVAL, batch->ordinals[i],
                           error));
    return TCB_OK;
}

/* Gives the open key, whose rows end before position `end`, its target. */
TCB_INLINE tcb_status close_key(index_writer *writer, key_pass *pass, size_t end, tcb_error *error)
{
    uint32_t group[] = {pass->open_position, (uint32_t)end - pass->open_position, pass->open_row};
    uint32_t target = pass->open_row + 1;
    if (group[1] > 1) {
        if (!writer->window_at && pass->groups < writer->head->groups)
            TCB_TRY(add_to_section(writer, &writer->groups, group, tcb_group_size(writer->head),
                                   error));
        target = TCB_TARGET_GROUP | pass->groups++;
    }
    pass->closed[pass->closed_count++] = (map_entry){pass->open_word, target};
    return TCB_OK;
}

static tcb_status close_keys(index_writer *writer, key_pass *pass, const tcb_key_batch *batch,
                             tcb_error *error)
{
    const tcb_key_head *head = writer->head;
    bool numeric = tcb_key_is_numeric(writer->stream->type), hashed = tcb_map_is_hashed(head->map);
    pass->closed_count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (!batch->leads[i])
            continue;
        if (pass->position + i)
            TCB_TRY(close_key(writer, pass, pass->position + i, error));
        pass->open_position = (uint32_t)(pass->position + i);
        pass->open_row = batch->rows[i];
        if (hashed && numeric)
            pass->open_word = tcb_numeric_key_word(head, batch->ordinals[i]);
        else
            pass->open_word = hashed ? batch->hashes[i] : batch->ordinals[i] - head->base;
    }
    return batch->count ? TCB_OK : close_key(writer, pass, pass->position, error);
}

/* False if the bucket is full. */
static bool insert_in_bucket(uint8_t *bucket, uint32_t label, uint32_t target)
{
    /* A lookup will stop at the other key with this label, see that it differs, and search. */
    if (tcb_bucket_target(bucket, label))
        return true;
    size_t used = 0;
    for (size_t slot = 0; slot < TCB_BUCKET_SLOTS; slot++)
        used += tcb_bucket_target_at(bucket, slot) != 0;
    if (used == TCB_BUCKET_SLOTS)
        return false;
    tcb_store_u32(bucket + 4 * used, label);
    tcb_store_u32(bucket + TCB_BUCKET_TARGETS_AT + 4 * used, target);
    return true;
}

static void fill_buckets(const index_writer *writer, const map_entry *entries, size_t count)
{
    uint32_t buckets = writer->head->slots;
    uint32_t first = (uint32_t)(writer->window_at / TCB_BUCKET_SIZE);
    size_t held = writer->window_size / TCB_BUCKET_SIZE;
    uint8_t *window = writer->output->window;
    for (size_t i = 0; i < count; i++) {
        size_t home = tcb_home_bucket(entries[i].word, buckets) - first;
        TCB_PREFETCH(window + (home < held ? home : 0) * TCB_BUCKET_SIZE);
    }
    for (const map_entry *entry = entries; entry < entries + count; entry++) {
        uint32_t home = tcb_home_bucket(entry->word, buckets);
        if (home - first >= held)
            continue;
        /* The probes of version 1 wrap from the last bucket to the first. */
        uint32_t end =
            writer->head->version > 1 ? tcb_probe_end(home, buckets) : home + TCB_BUCKET_PROBES;
        for (uint32_t probe = home; probe < end; probe++) {
            size_t number = (probe < buckets ? probe : probe % buckets) - first;
            if (insert_in_bucket(window + number * TCB_BUCKET_SIZE, (uint32_t)entry->word,
                                 entry->target))
                break;
        }
    }
}

static void fill_direct_slots(const index_writer *writer, const map_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t slot = entries[i].word - writer->window_at / 4;
        if (slot < writer->window_size / 4)
            tcb_store_u32(writer->output->window + 4 * slot, entries[i].target);
    }
}

static tcb_status pass_over_keys(index_writer *writer, tcb_error *error)
{
    const tcb_key_head *head = writer->head;
    const tcb_key_stream *stream = writer->stream;
    key_pass pass = {0};
    tcb_key_batch batch;
    do {
        tcb_status status = stream->next(stream->context, pass.position, true, &batch, error);
        if (status != TCB_OK)
            return status < 0 ? status : fail_changed_keys(error);
        if (!writer->window_at)
            TCB_TRY(add_order_and_samples(writer, pass.position, &batch, error));
        if (head->slots || pass.groups < head->groups)
            TCB_TRY(close_keys(writer, &pass, &batch, error));
        if (head->map == TCB_MAP_DIRECT)
            fill_direct_slots(writer, pass.closed, pass.closed_count);
        else if (head->slots)
            fill_buckets(writer, pass.closed, pass.closed_count);
        pass.position += batch.count;
    } while (batch.count);
    return pass.position == head->count ? TCB_OK : fail_changed_keys(error);
}

static tcb_status write_in_windows(index_writer *writer, tcb_error *error)
{
    const tcb_key_output *output = writer->output;
    uint64_t size = writer->at.slots_end - writer->at.slots;
    if (!size)
        return pass_over_keys(writer, error);
    for (; writer->window_at < size; writer->window_at += writer->window_size) {
        writer->window_size = (size_t)TCB_MIN(size - writer->window_at, output->window_size);
        memset(output->window, 0, writer->window_size);
        TCB_TRY(pass_over_keys(writer, error));
        TCB_TRY(output->write(output->context, writer->at.slots + writer->window_at, output->window,
                              writer->window_size, error));
    }
    return TCB_OK;
}

/* The head, and the zeros before and after the slots. */
static tcb_status write_head_and_gaps(const index_writer *writer, tcb_error *error)
{
    index_section section;
    start_section(&section, 0, writer->at.slots);
    tcb_key_head_write(writer->head, section.bytes);
    section.held = tcb_key_head_size(writer->head->parts);
    TCB_TRY(end_section(writer, &section, 0, error));
    start_section(&section, writer->at.slots_end, writer->at.levels[0]);
    return end_section(writer, &section, 0, error);
}

tcb_status tcb_key_index_write(const tcb_key_stream *stream, const tcb_key_head *head,
                               const tcb_key_output *output, tcb_error *error)
{
    index_writer writer; /* too large to clear for a small index */
    writer.stream = stream;
    writer.head = head;
    writer.output = output;
    writer.at = tcb_key_sections_of(head);
    writer.window_at = writer.window_size = 0;
    const tcb_key_sections *at = &writer.at;
    unsigned levels = TCB_MAX(at->height, 1);
    for (unsigned i = 0; i < levels; i++)
        start_section(&writer.levels[i], at->levels[i],
                      i + 1 < levels ? at->levels[i + 1] : at->groups);
    start_section(&writer.groups, at->groups, at->order);
    start_section(&writer.order, at->order, at->end);

    TCB_TRY(write_head_and_gaps(&writer, error));
    if (at->end > at->slots)
        TCB_TRY(write_in_windows(&writer, error));
    for (unsigned i = 0; i < levels; i++)
        TCB_TRY(end_section(&writer, &writer.levels[i], 0xFF, error));
    TCB_TRY(end_section(&writer, &writer.groups, 0, error));
    return end_section(&writer, &writer.order, 0, error);
}

static tcb_status write_in_memory(void *block, uint64_t at, const void *bytes, size_t size,
                                  tcb_error *error)
{
    (void)error;
    uint8_t *place = (uint8_t *)block + at;
    if (place != bytes) /* the slots are filled where they belong */
        memcpy(place, bytes, size);
    return TCB_OK;
}

tcb_status tcb_key_index_append(const tcb_key_stream *stream, tcb_buffer *out, size_t alignment,
                                size_t *start, tcb_error *error)
{
    tcb_key_head head;
    tcb_status status = tcb_key_head_of(stream, TCB_KEY_INDEX_VERSION, &head, error);
    if (status != TCB_OK)
        return status;
    tcb_key_sections at = tcb_key_sections_of(&head);
    TCB_TRY(tcb_buffer_reserve(out, at.end + alignment - 1, error));
    *start = out->size + (0 - (uintptr_t)(out->data + out->size)) % alignment;
    uint8_t *block = out->data + *start;
    tcb_key_output output = {block + at.slots, (size_t)(at.slots_end - at.slots), write_in_memory,
                             block};
    TCB_TRY(tcb_key_index_write(stream, &head, &output, error));
    out->size = *start + (size_t)at.end;
    return TCB_OK;
}
