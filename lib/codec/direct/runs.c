/* Runs that have a directory: where they end, and their expansion. */
#include "codec/direct/direct.h"

/* Rows are expanded this many at a time, which bounds the stack for the values of their runs. */
enum { EXPANSION_TILE = 1024, EXPANSION_SLACK = 64 };

tcb_status tcb_ranks_open(tcb_direct *direct, uint32_t items, tcb_input *lists, tcb_error *error)
{
    bool long_runs = tcb_runs_are_long(items, direct->slots);
    size_t words = (size_t)tcb_divide_up(items, TCB_RANK_ITEMS);
    size_t stored = tcb_input_left(lists) / TCB_RANK_SIZE;
    size_t upper = long_runs ? (size_t)tcb_divide_up(words, TCB_RANK_ITEMS) : 0;
    if (long_runs ? stored <= upper : stored != words)
        return TCB_MALFORMED(lists, error, "the run directory does not fit the runs");
    direct->runs = long_runs ? TCB_LONG_RUNS : TCB_SHORT_RUNS;
    direct->rank_count = (uint32_t)(stored - upper);
    direct->ranks = tcb_input_next(lists);
    direct->upper_ranks = direct->ranks + (stored - upper) * TCB_RANK_SIZE;
    return tcb_input_skip(lists, stored * TCB_RANK_SIZE, error);
}

TCB_INLINE tcb_status load_rank(tcb_values *values, const uint8_t *at, uint64_t *rank,
                                tcb_error *error)
{
    *rank = tcb_load_u64(at);
    if (tcb_values_are_checked(values))
        return TCB_OK;
    return tcb_block_check_at(values->lists, at, TCB_RANK_SIZE, error);
}

/* Loads rank `index` of the lower level. */
TCB_INLINE tcb_status load_lower_rank(tcb_values *values, const tcb_direct *direct, size_t index,
                                      uint64_t *rank, tcb_error *error)
{
    if (TCB_UNLIKELY(index >= direct->rank_count))
        return tcb_refuse_directory(values, error);
    return load_rank(values, direct->ranks + index * TCB_RANK_SIZE, rank, error);
}

tcb_status tcb_check_ranks(tcb_values *values, size_t row, tcb_error *error)
{
    const tcb_direct *direct = &values->described;
    size_t index = row / TCB_RANK_ITEMS;
    uint64_t rank;
    if (direct->runs == TCB_LONG_RUNS) {
        TCB_TRY(load_rank(values, tcb_rank_for(direct->upper_ranks, index), &rank, error));
        index = tcb_rank_of(rank, index);
    }
    return load_lower_rank(values, direct, index, &rank, error);
}

/* The values of `count` runs, from the one that holds `row`. */
static tcb_status read_runs_from(tcb_values *values, const tcb_direct *direct, size_t row,
                                 size_t count, bool as_codes, void *out, tcb_error *error)
{
    uint32_t slot = (uint32_t)row;
    if (direct->runs && !tcb_values_are_checked(values))
        TCB_TRY(tcb_check_ranks(values, row, error));
    if ((direct->runs && !tcb_kernels()->gather_slots(direct, &(uint32_t){slot}, &slot, 1)) ||
        !tcb_within(slot, count, direct->slots))
        return tcb_refuse_directory(values, error);
    return tcb_read_slots(values, direct, slot, count, as_codes, out, error);
}

/* The starts of the first word from `*word` on that may have any, and that word. */
TCB_INLINE tcb_status next_starts(tcb_values *values, const tcb_direct *direct, size_t *word,
                                  uint32_t *starts, tcb_error *error)
{
    size_t index = *word;
    uint64_t rank = 0;
    *starts = 0;
    if (direct->runs == TCB_LONG_RUNS) {
        TCB_TRY(load_rank(values, tcb_rank_for(direct->upper_ranks, index), &rank, error));
        uint32_t later = (uint32_t)rank >> index % TCB_RANK_ITEMS;
        *word = later ? index + tcb_lowest_bit(later) : index | (TCB_RANK_ITEMS - 1);
        if (!later)
            return TCB_OK;
        index = tcb_rank_of(rank, *word);
    }
    TCB_TRY(load_lower_rank(values, direct, index, &rank, error));
    *starts = (uint32_t)rank;
    return TCB_OK;
}

static tcb_status find_ends(tcb_values *values, const tcb_direct *direct, size_t first, size_t end,
                            tcb_runs *runs, tcb_error *error)
{
    size_t count = 0;
    for (size_t word = first / TCB_RANK_ITEMS;
         direct->runs && word * TCB_RANK_ITEMS < end && count < TCB_RUN_BATCH; word++) {
        uint32_t starts;
        TCB_TRY(next_starts(values, direct, &word, &starts, error));
        for (; starts && count < TCB_RUN_BATCH; starts &= starts - 1) {
            size_t row = word * TCB_RANK_ITEMS + tcb_lowest_bit(starts);
            runs->ends[count] = (uint32_t)row;
            runs->steps[count] = 0;
            count += row > first && row < end;
        }
    }
    if (count < TCB_RUN_BATCH) {
        runs->steps[count] = 0;
        runs->ends[count++] = (uint32_t)end;
    }
    runs->count = count;
    return TCB_OK;
}

tcb_status tcb_direct_runs(tcb_values *values, const tcb_direct *direct, size_t first, size_t end,
                           bool as_codes, tcb_runs *runs, tcb_error *error)
{
    int32_t step = direct->field == TCB_FIELD_SEQUENCE ? (int32_t)direct->stride : 0;
    if (step && values->element != TCB_INT)
        return TCB_ABSENT;
    TCB_TRY(find_ends(values, direct, first, end, runs, error));
    runs->steps[0] = end - first > 1 ? step : 0;
    return read_runs_from(values, direct, first, runs->count, as_codes, runs->values, error);
}

static TCB_NOINLINE tcb_status fill_long_runs(tcb_values *values, const tcb_direct *direct,
                                              size_t first, size_t count, bool as_codes,
                                              uint8_t *out, tcb_error *error)
{
    size_t size = tcb_item_size(values, as_codes);
    tcb_runs runs;
    for (size_t row = first; row < first + count;) {
        tcb_status status =
            tcb_direct_runs(values, direct, row, first + count, as_codes, &runs, error);
        if (status != TCB_OK)
            return status;
        for (size_t i = 0; i < runs.count; row = runs.ends[i++])
            tcb_kernels()->fill(out + (row - first) * size, runs.ends[i] - row,
                                (uint8_t *)runs.values + i * size, size);
    }
    return TCB_OK;
}

static TCB_NOINLINE tcb_status expand_short_runs(tcb_values *values, const tcb_direct *direct,
                                                 size_t first, size_t count, bool as_codes,
                                                 uint8_t *out, tcb_error *error)
{
    const tcb_kernel_table *kernels = tcb_kernels();
    TCB_LINE_ALIGNED tcb_value run_values[EXPANSION_TILE + EXPANSION_SLACK / sizeof(tcb_value)];
    uint32_t starts[2 * TCB_TILE / TCB_RANK_ITEMS];
    const uint8_t *ranks = tcb_rank_for(direct->ranks, first);
    size_t shift = first % TCB_RANK_ITEMS;
    size_t words = (size_t)tcb_divide_up(shift + count, TCB_RANK_ITEMS);
    if (!tcb_values_are_checked(values))
        TCB_TRY(tcb_block_check_at(values->lists, ranks, words * TCB_RANK_SIZE, error));

    /* Mapped ranks can change, so the starts are copied once, then counted and expanded. */
    for (size_t i = 0; i < words; i++)
        starts[i] = tcb_load_u32(ranks + i * TCB_RANK_SIZE);
    starts[words] = 0;
    for (size_t i = 0; shift && i < words; i++)
        starts[i] = starts[i] >> shift | starts[i + 1] << (TCB_RANK_ITEMS - shift);
    starts[0] &= ~UINT32_C(1);
    size_t runs = 1 + kernels->count_bits((const uint8_t *)starts, count);
    TCB_TRY(read_runs_from(values, direct, first, runs, as_codes, run_values, error));
    kernels->expand_runs(run_values, tcb_item_size(values, as_codes), starts, out, count);
    return TCB_OK;
}

tcb_status tcb_expand_runs(tcb_values *values, const tcb_direct *direct, size_t first, size_t count,
                           bool as_codes, uint8_t *out, tcb_error *error)
{
    if (direct->runs != TCB_SHORT_RUNS)
        return fill_long_runs(values, direct, first, count, as_codes, out, error);
    size_t size = tcb_item_size(values, as_codes);
    size_t most = size < sizeof(tcb_value) ? TCB_TILE : EXPANSION_TILE;
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, most);
        TCB_TRY(expand_short_runs(values, direct, first + done, step, as_codes, out + done * size,
                                  error));
    }
    return TCB_OK;
}
