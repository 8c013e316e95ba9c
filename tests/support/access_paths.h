/* Every access path to the rows of a column, each giving the same form of answer. */
#ifndef TESTS_SUPPORT_ACCESS_PATHS_H
#define TESTS_SUPPORT_ACCESS_PATHS_H

#include <tcbmap.h>

#include "support/random.h"

typedef enum test_access_path {
    BY_RANGE,
    BY_BATCHES,
    BY_CELL,
    BY_GATHER,
    BY_VIEW,
    BY_BORROWING,
    BY_CURSOR,
    BY_RUNS,
    BY_CODES,
    READ_PATH_COUNT
} test_access_path;

const char *test_path_name(test_access_path path);

/* Rows of a column. For an array column `as` is TCB_AS_I32, and each value is a tcb_range. */
typedef struct test_reading {
    const tcb_column *column;
    tcb_ctype as;
    bool arrays;
    tcb_range rows;
    size_t size; /* of a value */
    uint8_t *values;
    uint8_t *presence;
    const char *breach; /* a promise of the headers that the read broke, or NULL */
} test_reading;

/* Memory of exactly this size, so that a sanitizer sees an overrun, and filled with junk. */
void *test_junk(size_t size);

test_reading test_reading_start(const tcb_column *column, tcb_ctype as, tcb_range rows);
void test_reading_free(test_reading *reading);

/* Fills a reading, in an order and in pieces that `random` picks. TCB_ABSENT if the path does not
 * apply, as codes do not without a dictionary. */
tcb_status test_read(test_reading *reading, test_access_path path, test_random *random,
                     tcb_error *error);

/* Reads a column and its elements in their own type, or the last `most` of each, for the status
 * alone. TCB_ABSENT if the path misses either. */
tcb_status test_read_all(const tcb_column *column, test_access_path path, size_t most,
                         test_random *random, tcb_error *error);

/* TCB_AS_I32 for an array column. */
tcb_ctype test_own_ctype(const tcb_column *column);

/* Row `index` of the reading, which is not of arrays. */
tcb_value test_reading_value(const test_reading *reading, size_t index);

#endif
