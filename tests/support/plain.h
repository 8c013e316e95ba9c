/* Answers that plain loops work out from a reading, against those of the library. Each check gives
 * the library's first error, or else sets the reading's `breach` if an answer differs. */
#ifndef TESTS_SUPPORT_PLAIN_H
#define TESTS_SUPPORT_PLAIN_H

#include "support/access_paths.h"

/* Floats are the same if their bits are, and strings if their text is. */
bool plain_same(tcb_ctype as, const tcb_value *a, const tcb_value *b);

/* Absent rows are empty, and strings lie within tcb_column_text(). */
tcb_status plain_check_values(test_reading *reading, tcb_error *error);

/* `promoted` holds the values of `own`, converted. */
void plain_check_promotion(test_reading *promoted, const test_reading *own);

/* Every function of <tcbmap/presence.h>, on all the rows and on ranges that `random` picks. */
tcb_status plain_check_presence(test_reading *reading, test_random *random, tcb_error *error);

/* For a reading of a whole column in its own type. `arrays` is NULL, or for elements a reading of
 * all the rows that hold them. */
tcb_status plain_check_stats(test_reading *reading, const test_reading *arrays, tcb_error *error);

/* One comparison that `random` picks, with one of the reading's values. */
tcb_status plain_check_filter(test_reading *reading, test_random *random, tcb_error *error);

#endif
