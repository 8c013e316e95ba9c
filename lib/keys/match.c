#include "keys/match.h"

#include "tcbmap/column.h"

void tcb_report_key_damage(const tcb_index *index, tcb_error *error)
{
    tcb_error_set(error, TCB_ERR_CORRUPT, index->block->origin,
                  "a row is out of range in the key index");
    tcb_blame(index->columns[0], TCB_ERR_CORRUPT, error);
}

tcb_status tcb_compare_row_with_key(const tcb_index *index, size_t row, const tcb_key *key,
                                    size_t parts, int *order, tcb_error *error)
{
    *order = 0;
    for (size_t part = 0; part < parts && !*order; part++) {
        tcb_key held;
        TCB_TRY(tcb_key_of_row(index, row, part, &held, error));
        tcb_key_part_type given = tcb_given_type(index, part, key[part].as);
        *order =
            tcb_key_part_compare(&index->type.parts[part], &held.value, &given, &key[part].value);
    }
    return TCB_OK;
}

tcb_status tcb_check_any_key(const tcb_index *index, const tcb_key *key, size_t parts,
                             tcb_error *error)
{
    if (!parts || parts > index->head.parts)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key of %zu parts does not fit an index of %u",
                        parts, (unsigned)index->head.parts);
    for (size_t part = 0; part < parts; part++) {
        if (TCB_LIKELY(tcb_widest_ctype(key[part].as) ==
                       tcb_widest_ctype(index->type.parts[part].ctype)))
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
    const tcb_index *index = matches->index;
    tcb_status status = tcb_rows_at_positions(index, matches->position + first, count, rows, error);
    return tcb_column_finish(index->columns[0], status, error);
}
