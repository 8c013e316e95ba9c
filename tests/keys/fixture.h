/* Small tables for the tests of keys and structs. */
#ifndef TESTS_KEYS_FIXTURE_H
#define TESTS_KEYS_FIXTURE_H

#include "base/arith.h"
#include "support/scratch.h"

TCase *examples_case(void);
TCase *scan_case(void);
TCase *stored_case(void);
TCase *sorted_case(void);
TCase *control_case(void);
TCase *records_case(void);
TCase *types_case(void);
TCase *constraints_case(void);

/* Loop tests run once for each. */
enum { LAZY, STORED, INDEX_KINDS };

typedef struct fixture_column {
    tcb_element element;
    const void *values;
    const uint8_t *presence; /* NULL if it is not nullable */
} fixture_column;

/* A bare file for LAZY, and for STORED one with an index over all of its columns. */
test_file fixture_write(const fixture_column *columns, size_t count, size_t rows, int kind,
                        tcb_layout layout);

/* Opens a copy, and frees the file. */
tcb_table *fixture_open(test_file file);

/* A table of one column that is never absent. */
tcb_table *fixture_table(tcb_element element, const void *values, size_t rows, int kind);

/* The index over all columns. */
const tcb_index *fixture_index(const tcb_table *table);

/* Checks a lookup's status and all that it found. */
void require_matches(tcb_status status, const tcb_matches *matches, const uint32_t *rows,
                     size_t count);

/* Checks the three batched lookups against single ones. `keys` has `parts` values for each key. */
void require_batches_agree(const tcb_index *index, const tcb_key *keys, size_t parts, size_t count);

/* For lookups that fill in a `matches` of the caller's. */
#define assert_rows(call, ...)                                                                     \
    do {                                                                                           \
        const uint32_t wanted[] = {__VA_ARGS__};                                                   \
        require_matches(call, &matches, wanted, TCB_COUNT_OF(wanted));                             \
    } while (0)
#define assert_no_rows(call) require_matches(call, &matches, NULL, 0)

/* The address of a key of one part. */
#define KEY(kind, value) ((const tcb_key[]){tcb_key_##kind(value)})

#endif
