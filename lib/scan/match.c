#include "scan/match.h"

#include "scan/bits.h"

TCB_INLINE bool term_has_text(const tcb_term *term, tcb_term_shape shape, tcb_string text)
{
    tcb_string from = term->from;
    if (shape == TCB_TERM_RANGE)
        return tcb_compare_strings(text, from) >= term->after_from &&
               (term->endless || tcb_compare_strings(term->to, text) >= term->before_to);
    if (shape == TCB_TERM_POINT ? text.size != from.size : text.size < from.size)
        return false;
    /* Strings of one column tend to start alike, so the last byte is the one that tells. */
    return !from.size || (text.data[from.size - 1] == from.data[from.size - 1] &&
                          memcmp(text.data, from.data, from.size) == 0);
}

TCB_INLINE bool terms_have_text(const tcb_predicate *predicate, tcb_term_shape shape,
                                tcb_string text)
{
    if (shape != TCB_TERM_POINT)
        return term_has_text(predicate->terms, shape, text);
    if (predicate->slots)
        return tcb_lists_text(predicate, text);
    for (size_t i = 0; i < predicate->count; i++)
        if (term_has_text(&predicate->terms[i], shape, text))
            return true;
    return false;
}

TCB_INLINE void match_texts_of_shape(const tcb_predicate *predicate, tcb_term_shape shape,
                                     const tcb_batch *batch, const uint8_t *wanted, uint8_t *hits)
{
    size_t count = batch->numbers.count;
    for (size_t at = 0; at < count; at += 64) {
        unsigned width = (unsigned)TCB_MIN(count - at, 64);
        uint64_t left = wanted ? tcb_bitmap_word(wanted, at, count, 0) : tcb_low_bits(width);
        uint64_t found = 0;
        for (; left; left &= left - 1) {
            unsigned bit = tcb_lowest_bit(left);
            tcb_uuid uuid;
            tcb_string text = {(const char *)uuid.bytes, sizeof uuid};
            if (batch->ctype == TCB_AS_UUID) {
                memcpy(&uuid, batch->numbers.bytes + (at + bit) * sizeof uuid, sizeof uuid);
                uuid = tcb_uuid_swap(uuid);
            } else {
                text = ((const tcb_string *)(const void *)batch->numbers.bytes)[at + bit];
            }
            found |= (uint64_t)terms_have_text(predicate, shape, text) << bit;
        }
        memcpy(hits + at / 8, &found, tcb_bitmap_size(width));
    }
}

static void match_texts(const tcb_predicate *predicate, const tcb_batch *batch,
                        const uint8_t *wanted, uint8_t *hits)
{
    switch (predicate->shape) {
    case TCB_TERM_RANGE:
        match_texts_of_shape(predicate, TCB_TERM_RANGE, batch, wanted, hits);
        break;
    case TCB_TERM_POINT:
        match_texts_of_shape(predicate, TCB_TERM_POINT, batch, wanted, hits);
        break;
    case TCB_TERM_PREFIX:
        match_texts_of_shape(predicate, TCB_TERM_PREFIX, batch, wanted, hits);
        break;
    }
}

/* The kernel finds the numbers within the hull, and only those are looked up. */
static void match_listed_numbers(const tcb_predicate *predicate, const tcb_batch *batch,
                                 const uint8_t *wanted, uint8_t *hits)
{
    /* Copies that the stores cannot touch stay in registers. */
    const tcb_predicate list = *predicate;
    const tcb_batch numbers = *batch;
    size_t count = batch->numbers.count;
    tcb_match_ordinals(batch, predicate->hull.low, predicate->hull.high, hits);
    if (wanted)
        tcb_kernels()->combine_bits(hits, wanted, tcb_bitmap_size(count), TCB_AND);
    for (size_t at = 0; at < count; at += 64) {
        uint64_t found = 0;
        for (uint64_t left = tcb_bitmap_word(hits, at, count, 0); left; left &= left - 1) {
            unsigned bit = tcb_lowest_bit(left);
            size_t slot = tcb_ordinal_slot(&list, tcb_batch_ordinal(&numbers, at + bit));
            found |= (uint64_t)(list.slots[slot] != 0) << bit;
        }
        memcpy(hits + at / 8, &found, tcb_bitmap_size(TCB_MIN(count - at, 64)));
    }
}

static void match_numbers(const tcb_predicate *predicate, const tcb_batch *batch, uint8_t *hits)
{
    size_t size = tcb_bitmap_size(batch->numbers.count);
    if (!predicate->count)
        memset(hits, 0, size);
    for (size_t i = 0; i < predicate->count; i++) {
        uint8_t more[TCB_SPAN_BITS / 8];
        const tcb_term *term = &predicate->terms[i];
        tcb_match_ordinals(batch, term->low, term->high, i ? more : hits);
        if (i)
            tcb_kernels()->combine_bits(hits, more, size, TCB_OR);
    }
}

/* A bit for each of at most TCB_SPAN_BITS values. Those that are not wanted get any bit. */
static void match_values(const tcb_predicate *predicate, const tcb_batch *batch,
                         const uint8_t *wanted, uint8_t *hits)
{
    if (tcb_is_text(batch->ctype))
        match_texts(predicate, batch, wanted, hits);
    else if (predicate->slots)
        match_listed_numbers(predicate, batch, wanted, hits);
    else
        match_numbers(predicate, batch, hits);
    if (predicate->negated)
        tcb_invert_bits(hits, batch->numbers.count);
}

static tcb_status match_dictionary(tcb_matcher *matcher, tcb_arena *arena, tcb_error *error)
{
    tcb_walk *walk = &matcher->walk;
    tcb_code_set *set = &matcher->codes;
    size_t size = set->size = tcb_values_entry_count(walk->values);
    TCB_TRY(tcb_arena_allocate_zeroed(arena, (size + TCB_SMALL_SET) / 8 + 4, &set->bits, error));
    uint8_t *bits = (uint8_t *)set->bits;
    for (size_t done = 0, step; done < size; done += step) {
        step = TCB_MIN(size - done, TCB_COUNT_OF(walk->tile.values));
        TCB_TRY(tcb_values_entries(walk->values, done, step, &walk->tile, error));
        tcb_batch entries = tcb_batch_of(walk->values->ctype, walk->is_unsigned, &walk->tile, step);
        match_values(matcher->predicate, &entries, NULL, bits + done / 8);
    }
    set->members = tcb_count_bits(bits, 0, size);
    set->first = tcb_find_bit(bits, 0, size, true);
    set->end = tcb_find_bit(bits, set->first, size, false);
    return TCB_OK;
}

tcb_status tcb_matcher_open(tcb_matcher *matcher, const tcb_column *column,
                            const tcb_predicate *predicate, size_t rows, tcb_arena *arena,
                            tcb_error *error)
{
    tcb_walk *walk = &matcher->walk;
    matcher->predicate = predicate;
    matcher->has_field_set = false;
    TCB_TRY(tcb_walk_open(walk, column, error));
    walk->codes =
        tcb_values_have_dictionary(walk->values) && tcb_values_entry_count(walk->values) <= rows;
    return walk->codes ? match_dictionary(matcher, arena, error) : TCB_OK;
}

static void match_codes(const tcb_code_set *set, const tcb_batch *codes, uint8_t *hits)
{
    if (set->end - set->first == set->members)
        tcb_match_ordinals(codes, tcb_integer_ordinal((int64_t)set->first),
                           tcb_integer_ordinal((int64_t)set->end - 1), hits);
    else
        tcb_kernels()->match_codes((const void *)codes->numbers.bytes, codes->numbers.count,
                                   set->bits, set->size, hits);
}

/* Fields are looked up as codes are. All the packed pieces of a column have one width and base. */
static void match_listed_fields(tcb_matcher *matcher, const tcb_batch *batch, uint8_t *hits)
{
    const tcb_predicate *predicate = matcher->predicate;
    tcb_numbers fields = batch->numbers;
    size_t set_size = (size_t)1 << fields.width;
    if (!matcher->has_field_set) {
        memset(matcher->field_set, 0, TCB_MAX(set_size, TCB_SMALL_SET) / 8);
        for (size_t i = 0; i < predicate->count; i++)
            if (predicate->terms[i].low - batch->base < set_size)
                tcb_set_bit((uint8_t *)matcher->field_set,
                            (size_t)(predicate->terms[i].low - batch->base));
        matcher->has_field_set = true;
    }
    int32_t *tile = matcher->walk.tile.codes; /* which a piece that lies in place leaves free */
    for (size_t step; fields.count; tcb_drop_numbers(&fields, step), hits += step / 8) {
        step = TCB_MIN(fields.count, TCB_COUNT_OF(matcher->walk.tile.codes));
        tcb_kernels()->unpack32(fields.bytes, fields.size, 0, fields.width, 0, tile, step);
        tcb_kernels()->match_codes(tile, step, matcher->field_set, set_size, hits);
    }
}

/* Gives the bit of each run, or of each picked row, to the rows of the piece. */
static void spread_hits(const tcb_piece *piece, const uint8_t *hits, uint8_t *bits)
{
    size_t count = piece->batch.numbers.count;
    memset(bits, 0, tcb_bitmap_size(piece->count));
    for (size_t at = 0; at < count; at += 64) {
        for (uint64_t left = tcb_bitmap_word(hits, at, count, 0); left; left &= left - 1) {
            size_t i = at + tcb_lowest_bit(left);
            if (piece->form == TCB_PIECE_PICKED)
                tcb_set_bit(bits, piece->rows[i] - piece->first);
            else
                tcb_set_bits(bits, i ? piece->runs->ends[i - 1] - piece->first : 0,
                             piece->runs->ends[i] - piece->first);
        }
    }
}

static void match_piece(tcb_matcher *matcher, const tcb_piece *piece, uint8_t *bits)
{
    uint8_t few_hits[TCB_MAX((size_t)TCB_MOST_PICKED, (size_t)TCB_RUN_BATCH) / 8];
    bool by_row = piece->form == TCB_PIECE_ROWS;
    uint8_t *hits = by_row ? bits : few_hits;
    if (piece->codes)
        match_codes(&matcher->codes, &piece->batch, hits);
    else if (matcher->predicate->slots && piece->in_place &&
             piece->batch.numbers.width <= TCB_WIDEST_LISTED_FIELD)
        match_listed_fields(matcher, &piece->batch, hits);
    else
        match_values(matcher->predicate, &piece->batch, by_row ? piece->wanted : NULL, hits);
    if (!by_row)
        spread_hits(piece, hits, bits);
    if (piece->wanted)
        tcb_kernels()->combine_bits(bits, piece->wanted, tcb_bitmap_size(piece->count), TCB_AND);
}

tcb_status tcb_keep_matches(tcb_matcher *matcher, size_t first, size_t end, uint8_t *bits,
                            tcb_error *error)
{
    size_t done = 0; /* bytes */
    tcb_status status = matcher->walk.codes && !matcher->codes.members ? TCB_END : TCB_OK;
    tcb_walk_start(&matcher->walk, first, end, bits);
    tcb_piece piece;
    while (status == TCB_OK && (status = tcb_walk_next(&matcher->walk, &piece, error)) == TCB_OK) {
        size_t at = (piece.first - first) / 8;
        memset(bits + done, 0, at - done);
        match_piece(matcher, &piece, bits + at);
        done = at + tcb_bitmap_size(piece.count);
    }
    TCB_TRY(status);
    memset(bits + done, 0, tcb_bitmap_size(end - first) - done);
    return TCB_OK;
}
