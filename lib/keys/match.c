#include "keys/match.h"

#include "base/order.h"
#include "tcbmap.h"

void tcb_report_key_damage(const tcb_index *index, tcb_error *error)
{
    tcb_error_set(error, TCB_ERR_CORRUPT, index->block ? index->block->origin : TCB_NO_OFFSET,
                  "a row is out of range in the key index");
    tcb_blame(index->columns[0], TCB_ERR_CORRUPT, error);
}

static int compare_key_parts(const tcb_key *a, const tcb_key *b)
{
    if (a->as == TCB_AS_UUID)
        return tcb_compare_uuids(a->value.uuid, b->value.uuid);
    if (a->as == TCB_AS_STRING)
        return tcb_compare_strings(a->value.string, b->value.string);
    uint64_t x = tcb_key_ordinal(a->as, &a->value), y = tcb_key_ordinal(b->as, &b->value);
    return (x > y) - (x < y);
}

tcb_status tcb_compare_row_with_key(const tcb_index *index, size_t row, const tcb_key *key,
                                    size_t parts, int *order, tcb_error *error)
{
    *order = 0;
    for (size_t part = 0; part < parts && !*order; part++) {
        tcb_key held;
        TCB_TRY(tcb_key_of_row(index, row, part, &held, error));
        *order = compare_key_parts(&held, &key[part]);
    }
    return TCB_OK;
}

static tcb_ctype widest_ctype_of_kind(tcb_ctype ctype)
{
    if (ctype == TCB_AS_I32)
        return TCB_AS_I64;
    return ctype == TCB_AS_F32 ? TCB_AS_F64 : ctype;
}

tcb_status tcb_check_key(const tcb_index *index, const tcb_key *key, size_t parts, tcb_error *error)
{
    if (!parts || parts > index->head.parts)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key of %zu parts does not fit an index of %u",
                        parts, (unsigned)index->head.parts);
    for (size_t part = 0; part < parts; part++) {
        if (TCB_LIKELY(widest_ctype_of_kind(key[part].as) ==
                       widest_ctype_of_kind(index->ctypes[part])))
            continue;
        return tcb_blame(index->columns[part],
                         TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be searched with a key of %s",
                                  tcb_type_name(tcb_column_type(index->columns[part])).text,
                                  tcb_ctype_name(key[part].as)),
                         error);
    }
    return TCB_OK;
}

tcb_status tcb_matches_read(const tcb_matches *matches, size_t first, size_t count, uint32_t *rows,
                            tcb_error *error)
{
    if (!tcb_within(first, count, matches->count))
        return TCB_FAIL(error, TCB_ERR_RANGE, "%zu matches from %zu on are more than the %zu found",
                        count, first, matches->count);
    if (!count)
        return TCB_OK;
    /* A target gives a lone row without its position. */
    if (matches->count == 1) {
        *rows = (uint32_t)matches->row;
        return TCB_OK;
    }
    return tcb_rows_at_positions(matches->index, matches->position + first, count, rows, error);
}
