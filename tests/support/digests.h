/* Every public access path to a column's contents, each boiled down to a digest. Two tables, or one
 * before and after a fault, are compared by their digests. This needs no Check. */
#ifndef TESTS_SUPPORT_DIGESTS_H
#define TESTS_SUPPORT_DIGESTS_H

#include "support/access_paths.h"

/* The paths of access_paths.h come first. All paths below CELL_PATH_COUNT give one digest, that of
 * the cells.
 */
enum {
    BY_RECORDS = READ_PATH_COUNT,
    BY_WRITER,
    BY_ARROW,
    CELL_PATH_COUNT,
    BY_PRESENCE = CELL_PATH_COUNT,
    BY_STATS,
    BY_KEYS,
    BY_WARMING,
    PATH_COUNT
};

typedef struct test_digester {
    size_t most; /* more rows or elements than this are TCB_ERR_LIMIT */
    test_random random;
    const tcb_allocator *allocator; /* for writers and streams; may be NULL */
    bool sound;                     /* the table is known to be, so each key must be found */

    uint64_t digest;
    tcb_error error;
    const char *breach; /* a broken promise that holds whatever the bytes are, or NULL */
} test_digester;

/* Sets the digest, which does not depend on `random`. A cell path that does not apply to the
 * column gives way to BY_RANGE. */
tcb_status test_digest_by(test_digester *digester, const tcb_column *column, unsigned path);

/* Add to the digest. `elements` is used only if `rows` are arrays. */
void test_digest_number(test_digester *digester, uint64_t number);
void test_digest_cells(test_digester *digester, const test_reading *rows,
                       const test_reading *elements);

/* BY_KEYS: lookups of some rows' keys, in the column's own index and in the stored ones that start
 * with the column. */
tcb_status test_look_up_keys(test_digester *digester, const tcb_column *column);

#endif
