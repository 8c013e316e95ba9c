/* A condition in the terms of one column: a union of ranges of the values that it can hold. */
#ifndef TCB_SCAN_CONDITION_H
#define TCB_SCAN_CONDITION_H

#include "base/arith.h"
#include "format/bounds.h"
#include "tcbmap/filter.h"

/* Numbers use `low` and `high`, which are ordinals and both included. Texts use the rest. */
typedef struct tcb_term {
    uint64_t low, high;
    tcb_string from, to;
    bool after_from, before_to; /* the end itself is left out */
    bool endless;               /* there is no `to` */
} tcb_term;

/* What the terms of a predicate on texts are, which allows quicker tests. */
typedef enum tcb_term_shape { TCB_TERM_RANGE, TCB_TERM_POINT, TCB_TERM_PREFIX } tcb_term_shape;

typedef struct tcb_predicate {
    tcb_ctype ctype;
    bool is_unsigned;
    bool negated; /* it holds of the values that are in no term */
    tcb_term_shape shape;
    tcb_term *terms; /* several only if they are points */
    size_t count;
    tcb_term hull; /* with more than a few terms: one that covers them all */
    /* With more than a few terms: open addressing, where a slot is 0 or a term's index + 1. */
    uint32_t *slots;
    size_t slot_mask;
} tcb_predicate;

/* For an array, the predicate is on its elements. It lives as long as the arena and the constants'
 * own bytes. */
TCB_MUST_CHECK tcb_status tcb_compile_condition(tcb_type type, const tcb_condition *condition,
                                                tcb_arena *arena, tcb_predicate *predicate,
                                                tcb_error *error);

/* Narrows `predicate` to where `other` holds too, if one range of numbers can say that. */
bool tcb_join_predicates(tcb_predicate *predicate, const tcb_predicate *other);

/* For a predicate that has `slots`: the slot of an ordinal's term, or else an empty one. */
static inline size_t tcb_ordinal_slot(const tcb_predicate *predicate, uint64_t ordinal)
{
    tcb_wide product = tcb_wide_product(ordinal, UINT64_C(0x9E3779B97F4A7C15));
    size_t slot = (size_t)((product.low ^ product.high) >> 24) & predicate->slot_mask;
    while (predicate->slots[slot] && predicate->terms[predicate->slots[slot] - 1].low != ordinal)
        slot = (slot + 1) & predicate->slot_mask;
    return slot;
}

/* For such a predicate on texts: whether this is one of its terms. */
bool tcb_lists_text(const tcb_predicate *predicate, tcb_string text);

/* Of which present values within some bounds a predicate holds. */
typedef enum tcb_verdict { TCB_HOLDS_OF_NONE, TCB_HOLDS_OF_SOME, TCB_HOLDS_OF_ALL } tcb_verdict;
tcb_verdict tcb_judge_bounds(const tcb_predicate *predicate, const tcb_bounds *bounds);

/* Whether any value within the bounds of a column of this type can meet the condition. */
TCB_MUST_CHECK tcb_status tcb_bounds_allow(tcb_heap *heap, tcb_type type,
                                           const tcb_condition *condition, const tcb_bounds *bounds,
                                           bool *allowed, tcb_error *error);

#endif
