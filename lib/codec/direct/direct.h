/* The direct route: ranges, gathers and runs of a stream that a tcb_direct describes.
 *
 * Until `values->checked` is set, each stage first checks the checksums of the bytes that it is
 * about to use. Only a stream that opening described is ever in that state. */
#ifndef TCB_CODEC_DIRECT_DIRECT_H
#define TCB_CODEC_DIRECT_DIRECT_H

#include "codec/values.h"

#define TCB_CODE_FAULT "an index is outside the dictionary"

TCB_INLINE bool tcb_values_are_checked(const tcb_values *values)
{
    return atomic_load_explicit(&values->checked, memory_order_acquire);
}

TCB_INLINE size_t tcb_item_size(const tcb_values *values, bool as_codes)
{
    return as_codes ? sizeof(int32_t) : values->size;
}

/* Whether it is quicker to work out all `distinct` values once, and copy them `uses` times. */
enum { TCB_FEW_VALUES = 512 };
static inline bool tcb_are_few(size_t distinct, size_t uses)
{
    return distinct <= TCB_MIN(TCB_FEW_VALUES, uses / 4);
}

static inline tcb_status tcb_refuse_directory(const tcb_values *values, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, values->block->origin,
                       "the directory points outside the block");
}

/* read.c */

TCB_MUST_CHECK tcb_status tcb_direct_read(tcb_values *values, const tcb_direct *direct,
                                          size_t first, size_t count, bool as_codes, void *out,
                                          tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_direct_gather(tcb_values *values, const tcb_direct *direct,
                                            const uint32_t *rows, size_t count, bool as_codes,
                                            void *out, tcb_error *error);

/* The values of at most TCB_TILE slots. */
TCB_MUST_CHECK tcb_status tcb_read_slots(tcb_values *values, const tcb_direct *direct, size_t first,
                                         size_t count, bool as_codes, void *out, tcb_error *error);

/* runs.c */

/* Takes the run directory for `items` items from the rest of `lists`. `direct->slots` is set. */
TCB_MUST_CHECK tcb_status tcb_ranks_open(tcb_direct *direct, uint32_t items, tcb_input *lists,
                                         tcb_error *error);

/* Checks the checksums of the ranks that lead to a row's slot. */
TCB_MUST_CHECK tcb_status tcb_check_ranks(tcb_values *values, size_t row, tcb_error *error);

/* A constant and a sequence count as one run. */
static inline bool tcb_direct_has_runs(const tcb_direct *direct)
{
    return direct->runs || direct->field == TCB_FIELD_SEQUENCE || tcb_direct_is_constant(direct);
}

TCB_MUST_CHECK tcb_status tcb_direct_runs(tcb_values *values, const tcb_direct *direct,
                                          size_t first, size_t end, bool as_codes, tcb_runs *runs,
                                          tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_expand_runs(tcb_values *values, const tcb_direct *direct,
                                          size_t first, size_t count, bool as_codes, uint8_t *out,
                                          tcb_error *error);

/* entries.c: the value stage, which the general route shares */

/* For values that are the number, converted. */
tcb_value_stage tcb_number_stage(tcb_ctype ctype);

/* Describes `count` values of a C type, end to end. They are entries unless they are bools. */
void tcb_describe_array(tcb_direct *direct, tcb_ctype ctype, const uint8_t *bytes, uint32_t count);

/* Passes any numbers of a stream without codes. `offset` in the block is for the message. */
TCB_MUST_CHECK tcb_status tcb_check_codes(const tcb_values *values, const int32_t *codes,
                                          size_t count, size_t offset, tcb_error *error);

/* For numbers that, if they are codes, are below the number of entries. `neighbours` says that
 * they are those of a range. */
TCB_MUST_CHECK tcb_status tcb_values_of_numbers(tcb_values *values, const tcb_direct *direct,
                                                const int32_t *numbers, size_t count,
                                                bool neighbours, void *out, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_read_entries(tcb_values *values, const tcb_direct *direct,
                                           size_t first, size_t count, void *out, tcb_error *error);

/* Checks one entry of a stream that opening described. */
TCB_MUST_CHECK tcb_status tcb_check_entry(tcb_values *values, int32_t code, tcb_error *error);

/* spans.c */

/* Takes a list of offsets for `count` sizes from `lists`. */
TCB_MUST_CHECK tcb_status tcb_offsets_open(tcb_offsets *offsets, tcb_offsets_head head,
                                           uint32_t count, tcb_input *lists, tcb_error *error);

/* Checks the checksums that spans [first, end) need. `home` is NULL for offsets in memory. */
TCB_MUST_CHECK tcb_status tcb_offsets_check(const tcb_offsets *offsets, tcb_block *home,
                                            size_t first, size_t end, tcb_error *error);

/* Describes the value stage of `count` spans at the parser, and leaves the parser after them. */
TCB_MUST_CHECK tcb_status tcb_spans_open(tcb_values *values, tcb_parser *parser,
                                         tcb_value_stage stage, uint32_t count, tcb_error *error);

/* For a value stage that is described already. */
TCB_MUST_CHECK tcb_status tcb_spans_open_groups(tcb_values *values, tcb_arena *arena,
                                                tcb_error *error);

/* Checks the checksums of these spans, and that they are UTF-8 if they are text. */
TCB_MUST_CHECK tcb_status tcb_spans_check(tcb_values *values, size_t first, size_t end,
                                          tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_spans_check_codes(tcb_values *values, const uint32_t *codes,
                                                size_t count, tcb_error *error);

#endif
