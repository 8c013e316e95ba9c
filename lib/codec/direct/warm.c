/* Making a stream's checks ahead of its reads, and building what the direct route lacks. */
#include "codec/allowance.h"
#include "codec/codec.h"
#include "codec/direct/direct.h"

/* Reads at random take long to come by the last few chunks, and never by entries that no row uses.
 * So the rest is checked at once when it is a small share, and small enough for one cell to bear.
 */
enum {
    LAST_CHUNKS_SHARE = 16,
    MOST_LAST_CHUNKS = 256,
    LAST_GROUPS_SHARE = 2,
    MOST_LAST_GROUPS = 1024
};

static bool groups_are_nearly_done(const tcb_checklist *groups)
{
    return tcb_checklist_pending(groups) <=
           TCB_MIN(groups->count / LAST_GROUPS_SHARE, MOST_LAST_GROUPS);
}

static bool is_nearly_checked(const tcb_values *values)
{
    const tcb_block *block = values->block;
    /* An array's lengths lie before its elements, and reading elements never checks their chunks.
     */
    uint32_t unread = values->in_array ? values->start >> block->chunk_shift : 0;
    return tcb_checklist_pending(&block->chunks) <=
               unread + TCB_MIN(block->chunks.count / LAST_CHUNKS_SHARE, MOST_LAST_CHUNKS) &&
           groups_are_nearly_done(values->dictionary ? &values->dictionary->units
                                                     : &values->span_groups);
}

static tcb_status check_all_values(tcb_values *values, tcb_error *error)
{
    const tcb_direct *direct = &values->described;
    if (tcb_values_are_checked(values))
        return TCB_OK;
    TCB_TRY(tcb_block_check(values->block, values->start, values->block->size, error));
    if (direct->runs) {
        size_t upper = (size_t)tcb_divide_up(values->count, TCB_UPPER_RANK_ITEMS);
        size_t ranks = direct->rank_count + (direct->runs == TCB_LONG_RUNS ? upper : 0);
        TCB_TRY(tcb_block_check_at(values->lists, direct->ranks, ranks * TCB_RANK_SIZE, error));
    }
    TCB_TRY(values->dictionary ? tcb_dictionary_build_all(values->dictionary, error)
                               : tcb_spans_check(values, 0, direct->entry_count, error));
    atomic_store_explicit(&values->checked, true, memory_order_release);
    return TCB_OK;
}

bool tcb_values_finish_checks(tcb_values *values)
{
    if (!tcb_values_direct(values))
        return false;
    if (tcb_values_are_checked(values))
        return true;
    if (!is_nearly_checked(values) || atomic_load(&values->damaged))
        return false;
    /* A fault is left for a read that needs those bytes to report. */
    if (check_all_values(values, NULL) == TCB_OK)
        return true;
    atomic_store(&values->damaged, true);
    return false;
}

static tcb_status decode_whole(tcb_values *values, tcb_arena *arena, tcb_direct *direct,
                               tcb_error *error)
{
    uint8_t *decoded;
    TCB_TRY(tcb_allowance_allocate(arena, values->block, (uint64_t)values->count * values->size,
                                   &decoded, error));
    tcb_describe_array(direct, values->ctype, decoded, values->count);
    return tcb_values_read(values, 0, values->count, decoded, error);
}

static tcb_status build_direct(tcb_values *values, tcb_arena *arena, tcb_error *error)
{
    tcb_direct *direct;
    TCB_TRY(tcb_arena_allocate(arena, sizeof *direct, &direct, error));
    *direct = values->described;
    const tcb_codec *codec = values->codec;
    tcb_status status = codec->warm ? codec->warm(values, arena, direct, error) : TCB_ABSENT;
    TCB_TRY(status == TCB_ABSENT ? decode_whole(values, arena, direct, error) : status);
    atomic_store_explicit(&values->direct, direct, memory_order_release);
    return TCB_OK;
}

tcb_status tcb_values_warm(tcb_values *values, tcb_arena *arena, tcb_error *error)
{
    TCB_TRY(check_all_values(values, error));
    if (tcb_values_direct(values))
        return TCB_OK;
    TCB_TRY(tcb_values_walk_to_end(values, error));
    if (!values->count)
        return TCB_OK;
    tcb_error failure;
    tcb_arena before = *arena;
    tcb_status status = build_direct(values, arena, &failure);
    return tcb_allowance_end(status, &failure, arena, before, error);
}
