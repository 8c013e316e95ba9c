/* The distinct values of a list, in order of first appearance, and a code for each of its values.
 * Floats are told apart by their bits. */
#ifndef TCB_CODEC_ENCODER_DISTINCT_H
#define TCB_CODEC_ENCODER_DISTINCT_H

#include "codec/encoder/list.h"
#include "codec/encoder/pool.h"

typedef struct tcb_distinct {
    uint32_t count;
    uint64_t raw_size; /* of the entries */
    tcb_pool strings;
    tcb_buffer numbers; /* in their RAW form */
    tcb_list codes;
} tcb_distinct;

tcb_distinct tcb_distinct_start(tcb_spill *spill);

/* Leaves `distinct` empty and usable. */
void tcb_distinct_release(tcb_distinct *distinct);

/* For strings, and numbers of 4 or 8 bytes. With more than `most_entries`, or more than
 * `most_text` bytes of strings, it gives up, releases what it found and returns TCB_ABSENT. */
TCB_MUST_CHECK tcb_status tcb_find_distinct(tcb_distinct *distinct, const tcb_list *values,
                                            uint64_t most_entries, uint64_t most_text,
                                            tcb_error *error);

typedef struct tcb_distinct_estimate {
    uint64_t count;
    uint64_t text;
    uint64_t runs; /* of equal strings */
} tcb_distinct_estimate;

/* Estimates what tcb_find_distinct() would find in a list of strings, within a few percent once
 * there are thousands, and gives up in the same way. That costs a hash of each string. */
TCB_MUST_CHECK tcb_status tcb_estimate_distinct(const tcb_list *strings, uint64_t most_entries,
                                                uint64_t most_text, tcb_distinct_estimate *estimate,
                                                tcb_error *error);

#endif
