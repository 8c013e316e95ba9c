/* The oracle for any bytes: the benchmark's plain parser. This needs no Check. */
#ifndef TESTS_SUPPORT_ORACLE_H
#define TESTS_SUPPORT_ORACLE_H

#include "support/digests.h"

/* Opens the bytes, and takes `paths` access paths to each column, starting at a random one. Sets
 * the digester's breach unless the library and the parser agree on what is damaged and on all cells
 * of the rest. The parser skips extensions, so of a file that has some the library may refuse more.
 */
void test_compare_with_oracle(test_digester *digester, const uint8_t *bytes, size_t size,
                              const tcb_options *options, unsigned paths);

#endif
