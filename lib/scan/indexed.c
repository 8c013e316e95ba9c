#include "scan/indexed.h"

#include "base/order.h"
#include "tcbmap/column.h"

/* What a search and each row that it finds cost, in scanned values. */
typedef struct index_costs {
    size_t search, match;
} index_costs;

static const index_costs number_costs = {32768, 256}, text_costs = {2048, 16};

/* An index leaves out a row that lacks any part of its key, so the later parts must be required. */
static bool index_serves(const tcb_index *index, const tcb_column *column)
{
    tcb_index_info info = tcb_index_describe(index);
    for (size_t i = 1; i < info.column_count; i++)
        if (tcb_column_type(info.columns[i]).nullable)
            return false;
    return info.columns[0] == column;
}

/* An index that cannot be opened is no loss, since the scan gives the same rows. */
static const tcb_index *serving_index(const tcb_column *column)
{
    const tcb_index *index;
    for (size_t i = 0; tcb_stored_index(tcb_column_table(column), i, &index, NULL) == TCB_OK; i++)
        if (index_serves(index, column))
            return index;
    return NULL;
}

static tcb_key term_key(const tcb_predicate *predicate, uint64_t ordinal, tcb_string text)
{
    if (predicate->ctype == TCB_AS_STRING)
        return tcb_key_string(text);
    if (predicate->ctype == TCB_AS_UUID) {
        tcb_uuid uuid = {{0}};
        if (text.size)
            memcpy(uuid.bytes, text.data, sizeof uuid.bytes);
        return tcb_key_uuid(tcb_uuid_swap(uuid));
    }
    if (tcb_is_real(predicate->ctype))
        return tcb_key_real(tcb_ordinal_real(ordinal));
    return tcb_key_int((int64_t)(predicate->is_unsigned ? ordinal : ordinal - TCB_ORDINAL_OF_ZERO));
}

static tcb_status find_term(const tcb_index *index, const tcb_predicate *predicate,
                            const tcb_term *term, tcb_matches *matches, tcb_error *error)
{
    tcb_key low = term_key(predicate, term->low, term->from);
    tcb_key high = term_key(predicate, term->high, term->to);
    bool endless = tcb_is_text(predicate->ctype) ? term->endless : term->high == UINT64_MAX;
    if (predicate->shape == TCB_TERM_POINT && !endless)
        return tcb_index_find(index, &low, 1, matches, error);
    return tcb_index_range(index, &low, 1, &high, !endless, matches, error);
}

static tcb_status set_found_rows(const tcb_matches *matches, tcb_row_bits found, tcb_error *error)
{
    uint32_t rows[1024];
    for (size_t done = 0, step; done < matches->count; done += step) {
        step = TCB_MIN(matches->count - done, TCB_COUNT_OF(rows));
        TCB_TRY(tcb_matches_read(matches, done, step, rows, error));
        for (size_t i = 0; i < step; i++)
            if (rows[i] >= found.first && rows[i] < found.end)
                tcb_set_bit(found.bits, rows[i] - found.first);
    }
    return TCB_OK;
}

tcb_status tcb_keep_indexed(const tcb_column *column, const tcb_predicate *predicate,
                            size_t scanned, tcb_row_bits rows, tcb_arena *arena, tcb_error *error)
{
    /* Looking a number up in a long list costs about as much as comparing a text. */
    index_costs costs =
        tcb_is_text(predicate->ctype) || predicate->slots ? text_costs : number_costs;
    /* Searches after the first find the index's pages in place. */
    uint64_t cost = costs.search + (uint64_t)predicate->count * 4 * costs.match;
    if (predicate->negated || predicate->ctype == TCB_AS_BOOL || cost >= scanned)
        return TCB_OK;
    const tcb_index *index = serving_index(column);
    if (!index)
        return TCB_OK;
    size_t size = tcb_bitmap_size(rows.end - rows.first);
    tcb_row_bits found = rows;
    TCB_TRY(tcb_arena_allocate_zeroed(arena, size, &found.bits, error));
    for (size_t i = 0; i < predicate->count; i++) {
        tcb_matches matches;
        TCB_TRY(find_term(index, predicate, &predicate->terms[i], &matches, error));
        cost += (uint64_t)matches.count * costs.match;
        if (cost >= scanned)
            return TCB_OK;
        TCB_TRY(set_found_rows(&matches, found, error));
    }
    tcb_kernels()->combine_bits(rows.bits, found.bits, size, TCB_AND);
    return TCB_OK;
}
