/* VARINT, DELTA, RLE and DELTA_RLE, on which every other encoding is built. The integers are a
 * flushed list of int32s. */
#ifndef TCB_CODEC_INTEGERS_ENCODE_H
#define TCB_CODEC_INTEGERS_ENCODE_H

#include "codec/encoder/candidates.h"
#include "codec/encoder/list.h"
#include "codec/encoder/output.h"
#include "codec/packed/encode.h"

static inline bool tcb_has_differences(tcb_encoding encoding)
{
    return encoding == TCB_DELTA || encoding == TCB_DELTA_RLE;
}

static inline bool tcb_has_runs(tcb_encoding encoding)
{
    return encoding == TCB_RLE || encoding == TCB_DELTA_RLE;
}

/* The bytes of the longest counter among the integers. */
static inline unsigned tcb_widest_counter(const tcb_list *ints)
{
    const tcb_list_summary *all = &ints->end.summary;
    return ints->end.count ? TCB_MAX(tcb_counter_size(all->min), tcb_counter_size(all->max)) : 0;
}

typedef struct tcb_int_totals {
    uint64_t counter_bytes;
    uint64_t run_bytes;
    uint64_t runs;
} tcb_int_totals;

/* The size of each encoding, with the shortest counters. */
typedef struct tcb_int_sizes {
    const tcb_list *ints;
    tcb_int_totals values;
    tcb_int_totals differences; /* the bytes include the first value's */
} tcb_int_sizes;

/* Sizes the encodings of `ints` in one pass, which takes half as long without the differences. */
TCB_MUST_CHECK tcb_status tcb_measure_ints(const tcb_list *ints, bool with_differences,
                                           tcb_int_sizes *sizes, tcb_error *error);

/* Offers `outer` with the integers added in `encoding`. A complete list also gets the form with
 * even counters. */
TCB_MUST_CHECK tcb_status tcb_offer_ints(tcb_candidates *candidates, tcb_candidate outer,
                                         const tcb_int_sizes *sizes, tcb_encoding encoding,
                                         tcb_error *error);

/* Adds the integers to `candidate` as VARINT or RLE, in counters of one width. */
TCB_MUST_CHECK tcb_status tcb_use_even_counters(tcb_candidate *candidate, const tcb_list *ints,
                                                tcb_encoding encoding, tcb_error *error);

/* Even counters are described in the directory, if `out` has one. */
TCB_MUST_CHECK tcb_status tcb_write_ints(tcb_block_output *out, const tcb_list *ints,
                                         tcb_int_form form, tcb_error *error);

/* Writes up to a frame of counters, of `width` bytes or with 0 the shortest. */
TCB_MUST_CHECK tcb_status tcb_write_counters(tcb_spool *block, const int32_t *values, size_t count,
                                             unsigned width, tcb_error *error);

#endif
