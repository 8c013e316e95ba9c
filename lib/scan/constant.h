/* A condition's constants, placed exactly among the values that a column can hold. */
#ifndef TCB_SCAN_CONSTANT_H
#define TCB_SCAN_CONSTANT_H

#include "base/heap.h"
#include "tcbmap/keys.h"

typedef struct tcb_constant {
    uint64_t ordinal;
    int side; /* 0 if the number is on that ordinal; 1 if it is just above, and -1 if just below */
    tcb_string text;
} tcb_constant;

/* `remainder` is as in tcb_condition. The text of a uuid is kept in `arena`. */
TCB_MUST_CHECK tcb_status tcb_place_constant(tcb_type type, const tcb_key *key, int remainder,
                                             tcb_arena *arena, tcb_constant *constant,
                                             tcb_error *error);

#endif
