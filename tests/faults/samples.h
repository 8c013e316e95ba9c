/* Small random tables that between them have every encoding and every sort of key index. */
#ifndef TESTS_FAULTS_SAMPLES_H
#define TESTS_FAULTS_SAMPLES_H

#include "support/test.h"
#include "tcbmap/crypto.h"

/* The bytes are valid during the call. */
typedef void sample_visitor(tcb_bytes bytes);

/* Tables of one column: the first of random draws to show each encoding of an element, of arrays or
 * of a bitmap, and each shape that has a directory. Fails the test unless it comes by every
 * encoding. */
void visit_each_encoding(size_t rows, bool bare, sample_visitor *visit);

/* Tables of two columns with a stored index on the first and on both: one for each map and order.
 */
void visit_each_index(size_t rows, sample_visitor *visit);

#endif
