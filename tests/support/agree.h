/* Whether all access paths to a table give the same answers. This needs no Check. */
#ifndef TESTS_SUPPORT_AGREE_H
#define TESTS_SUPPORT_AGREE_H

#include "support/access_paths.h"

typedef struct agree_verdict {
    char fault[640]; /* the first disagreement, or "" */
    tcb_error error; /* the first error of any call; its status is TCB_OK if there was none */
} agree_verdict;

/* Reads each column, and each array's elements, in every way and every C type that it reads as,
 * cold, warm and once viewed. `random` picks the way that goes first, and so finds the column cold.
 * Of a column with more than `most` items, only that many are read from each end.
 *
 * The answers must equal each other, and presence and statistics must equal plain loops over them.
 * Damage is no fault, so long as each error names its column and verifying agrees that there is
 * some. Nor is a limit or a lack of memory. Both return false on a fault. */
bool agree_on_table(const tcb_table *table, size_t most, test_random *random,
                    agree_verdict *verdict);
bool agree_on_column(const tcb_column *column, size_t most, test_random *random,
                     agree_verdict *verdict);

#endif
