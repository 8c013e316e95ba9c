/* What the tests of both directions share. */
#ifndef TESTS_ARROW_FIXTURE_H
#define TESTS_ARROW_FIXTURE_H

#include <tcbmap/arrow.h>

#include "support/test.h"

TCase *export_case(void);
TCase *import_case(void);
TCase *pages_case(void);
TCase *parts_case(void);
TCase *selection_case(void);

/* Finishes and closes the writer, and opens a copy of what it wrote. */
tcb_table *finish_and_open(tcb_writer *writer);

/* A table of one scalar column, named "x". */
tcb_table *table_of(tcb_type type, const void *values, size_t count);

/* A column of every element in every shape. Its times are whole microseconds. */
tcb_table *random_table(test_random *random, size_t rows, tcb_layout layout);

/* Reads the stream to its end, requires that it follows the C data interface and equals the getters
 * of the table that `options` exported, and releases it. Returns the number of batches. */
size_t require_stream_equals(struct ArrowArrayStream *stream, const tcb_table *table,
                             const tcb_arrow_options *options);

#endif
