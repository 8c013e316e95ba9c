/* Testing the stored values of a scalar column against a predicate. */
#ifndef TCB_SCAN_MATCH_H
#define TCB_SCAN_MATCH_H

#include "scan/condition.h"
#include "scan/walk.h"

/* Which entries of a dictionary meet the predicate. */
typedef struct tcb_code_set {
    uint32_t *bits;
    size_t size;
    size_t members;
    size_t first, end; /* the first stretch of members */
} tcb_code_set;

enum { TCB_WIDEST_LISTED_FIELD = 16 };

typedef struct tcb_matcher {
    const tcb_predicate *predicate;
    tcb_code_set codes; /* if the walk gives codes */
    /* For a long list and narrow packed integers, once met: a bit for each field that is listed. */
    bool has_field_set;
    uint32_t field_set[(1 << TCB_WIDEST_LISTED_FIELD) / 32];
    tcb_walk walk;
} tcb_matcher;

/* `rows` is about how many will be tested, which decides whether testing a dictionary pays. */
TCB_MUST_CHECK tcb_status tcb_matcher_open(tcb_matcher *matcher, const tcb_column *column,
                                           const tcb_predicate *predicate, size_t rows,
                                           tcb_arena *arena, tcb_error *error);

/* Clears the bit of each row of [first, end) that is absent or fails the predicate. `first` is a
 * multiple of 8 and the row of bit 0. Padding bits are 0, and stay so. */
TCB_MUST_CHECK tcb_status tcb_keep_matches(tcb_matcher *matcher, size_t first, size_t end,
                                           uint8_t *bits, tcb_error *error);

#endif
