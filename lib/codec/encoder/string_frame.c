/* Frames of strings. A repeat that one guess finds is stored as a code, so a column of few distinct
 * strings is small while it waits, and its dictionary is built with few lookups. */
#include <inttypes.h>

#include "codec/encoder/frame.h"
#include "codec/encoder/short_strings.h"
#include "codec/packed/encode.h"
#include "kernels/kernels.h"

enum { RECENT_BITS = 10 };

/* The open frame, in locals that stores to the text cannot alias. */
typedef struct open_strings {
    size_t *bounds;
    uint16_t *recent;
    size_t entries;
} open_strings;

static tcb_status reserve_open_strings(tcb_list *list, size_t count, tcb_error *error)
{
    size_t entries = list->end.entries;
    list->open.size = list->end.open * sizeof(uint16_t);
    list->bounds.size = entries ? (entries + 1) * sizeof(size_t) : 0;
    TCB_TRY(tcb_buffer_reserve(&list->open, count * sizeof(uint16_t), error));
    TCB_TRY(tcb_buffer_reserve(&list->bounds, (count + 1) * sizeof(size_t), error));
    memset(list->bounds.data, 0, sizeof(size_t));
    if (!list->recent.data) {
        TCB_TRY(tcb_buffer_reserve(&list->recent, sizeof(uint16_t) << RECENT_BITS, error));
        memset(list->recent.data, 0, list->recent.capacity);
    }
    list->text.size = ((const size_t *)(const void *)list->bounds.data)[entries];
    return tcb_buffer_reserve(&list->text, 0, error);
}

TCB_INLINE size_t recent_slot(tcb_string string)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    tcb_string_ends ends = tcb_ends_of(string.data, string.size);
    return (size_t)(((ends.front * odd ^ ends.back) + string.size) * odd >> (64 - RECENT_BITS));
}

static tcb_status grow_open_text(tcb_buffer *text, size_t used, size_t more, tcb_error *error)
{
    if (!tcb_within(0, more, TCB_MAX_ROWS))
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a string is over the limit of 2 GiB for a block");
    text->size = used;
    return tcb_buffer_reserve(text, more, error);
}

/* Text that is UTF-8 as a whole is so in each piece, unless one starts within a character. */
static tcb_status check_new_entries(const tcb_list *list, const open_strings *open,
                                    tcb_error *error)
{
    const uint8_t *text = list->text.data;
    const size_t *bounds = open->bounds;
    size_t entry = list->end.entries, start = bounds[entry], end = bounds[open->entries];
    bool cut = false;
    for (size_t i = entry; i < open->entries && bounds[i] < end; i++)
        cut |= (text[bounds[i]] & 0xC0) == 0x80;
    if (!cut && tcb_kernels()->is_utf8(text + start, end - start))
        return TCB_OK;

    while (tcb_kernels()->is_utf8(text + bounds[entry], bounds[entry + 1] - bounds[entry]))
        entry++;
    const uint16_t *codes = (const void *)list->open.data;
    size_t at = list->end.open;
    while (codes[at] != entry)
        at++;
    return TCB_FAIL(error, TCB_ERR_ARGUMENT, "string %" PRIu64 " is not UTF-8",
                    list->end.count - list->end.open + at);
}

tcb_status tcb_string_frame_add(tcb_list *list, const tcb_string *strings, const uint8_t *presence,
                                size_t first, size_t *count, tcb_error *error)
{
    TCB_TRY(reserve_open_strings(list, *count, error));
    open_strings open = {(void *)list->bounds.data, (void *)list->recent.data, list->end.entries};
    uint16_t *codes = (uint16_t *)(void *)list->open.data + list->end.open;
    /* tcb_list_save() relies on such a frame staying open. */
    bool holds_saved = list->saved.open && list->saved_size == list->frames.size;
    tcb_string before = {"", SIZE_MAX};
    size_t done = 0, code = 0;
    for (size_t wanted = *count; done < wanted; codes[done++] = (uint16_t)code) {
        tcb_string string =
            tcb_bit(presence, first + done) ? strings[first + done] : (tcb_string){"", 0};
        if (string.data == before.data && string.size == before.size)
            continue;
        before = string;
        uint16_t *guess = &open.recent[recent_slot(string)];
        code = *guess;
        if (code < open.entries && open.bounds[code + 1] - open.bounds[code] == string.size &&
            tcb_same_bytes(list->text.data + open.bounds[code], string.data, string.size))
            continue;
        size_t used = open.bounds[open.entries];
        if (TCB_UNLIKELY(tcb_frame_text_is_full(list, used, open.entries)) && !holds_saved)
            break;
        if (TCB_UNLIKELY(string.size > list->text.capacity - used))
            TCB_TRY(grow_open_text(&list->text, used, string.size, error));
        tcb_copy_bytes(list->text.data + used, string.data, string.size);
        code = open.entries++;
        open.bounds[open.entries] = used + string.size;
        *guess = (uint16_t)code;
    }
    if (list->is_text)
        TCB_TRY(check_new_entries(list, &open, error));
    list->end.entries = open.entries;
    *count = done;
    return TCB_OK;
}

/* Lists the code and the end of each run. Gives their number, or 0 if they are too many to pay. */
static size_t list_code_runs(const uint16_t *codes, size_t count, uint16_t *runs)
{
    size_t found = 0;
    for (size_t at = 0; at < count; found++) {
        if (found == count / TCB_SHORTEST_FRAME_RUNS)
            return 0;
        runs[2 * found] = codes[at];
        at = tcb_run_end(codes, sizeof *codes, at, count);
        runs[2 * found + 1] = (uint16_t)at;
    }
    return found;
}

/* The uint16s that a stored frame has for its codes. */
static size_t stored_code_count(size_t count, size_t entries, size_t runs)
{
    if (runs)
        return 2 * runs;
    return entries < count ? count : 0;
}

tcb_status tcb_string_frame_store(tcb_list *list, tcb_error *error)
{
    const size_t *bounds = (const void *)list->bounds.data;
    const uint16_t *codes = (const void *)list->open.data;
    size_t count = list->end.open, entries = list->end.entries;
    uint16_t code_runs[2 * TCB_FRAME_VALUES / TCB_SHORTEST_FRAME_RUNS];
    size_t runs = list_code_runs(codes, count, code_runs);
    size_t sizes_size = entries * sizeof(uint32_t);
    size_t codes_size = stored_code_count(count, entries, runs) * sizeof *codes;
    tcb_frame_header header = {
        .form = TCB_FRAME_STRINGS, .entries = (uint16_t)entries, .runs = (uint16_t)runs};
    uint8_t *body;
    TCB_TRY(tcb_frame_store(list, header, sizes_size + codes_size + bounds[entries], &body, error));
    memcpy(body + sizes_size, runs ? code_runs : codes, codes_size);
    memcpy(body + sizes_size + codes_size, list->text.data, bounds[entries]);

    uint32_t *sizes = (void *)body, raw_sizes[TCB_FRAME_VALUES];
    tcb_list_summary all = list->end.summary;
    for (size_t i = 0; i < entries; i++) {
        sizes[i] = (uint32_t)(bounds[i + 1] - bounds[i]);
        raw_sizes[i] = tcb_counter_size(sizes[i]) + sizes[i];
        all.max = TCB_MAX(all.max, (int64_t)sizes[i]);
    }
    for (size_t run = 0, at = 0; run < runs; at = code_runs[2 * run++ + 1])
        all.raw_size += (uint64_t)raw_sizes[codes[at]] * (code_runs[2 * run + 1] - at);
    for (size_t i = 0; !runs && i < count; i++)
        all.raw_size += raw_sizes[codes[i]];
    list->end.summary = all;
    return TCB_OK;
}

/* Stores a word of codes at a time, so `codes` has room for three more. */
static void expand_code_runs(const uint16_t *runs, size_t count, uint16_t *codes)
{
    for (size_t run = 0, at = 0; run < count; at = runs[2 * run++ + 1]) {
        uint64_t four = runs[2 * run] * UINT64_C(0x0001000100010001);
        for (size_t end = runs[2 * run + 1]; at < end; at += 4)
            tcb_store_u64(codes + at, four);
    }
}

tcb_frame tcb_string_frame_expand(const tcb_frame_header *header, bool entries_only, void *room)
{
    size_t count = header->count, entry_count = header->entries;
    const uint32_t *sizes = (const void *)(header + 1);
    const uint16_t *stored = (const void *)(sizes + entry_count);
    const char *text = (const void *)(stored + stored_code_count(count, entry_count, header->runs));
    tcb_string *entries = room, *values = entries + entry_count;
    uint16_t *expanded = (void *)(values + count);
    for (size_t i = 0; i < entry_count; text += sizes[i++])
        entries[i] = (tcb_string){text, sizes[i]};
    if (entry_count == count) {
        for (size_t i = 0; i < count; i++)
            expanded[i] = (uint16_t)i;
        return (tcb_frame){entries, count, entries, count, expanded, NULL};
    }
    expand_code_runs(stored, header->runs, expanded);
    const uint16_t *codes = header->runs ? expanded : stored;
    if (entries_only)
        return (tcb_frame){NULL, count, entries, entry_count, codes, NULL};
    for (size_t i = 0; i < count; i++)
        values[i] = entries[codes[i]];
    return (tcb_frame){values, count, entries, entry_count, codes, NULL};
}
