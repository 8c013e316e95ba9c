/* Columns held as plain arrays, for the tests of filters and statistics. */
#ifndef TESTS_SCAN_SAMPLE_H
#define TESTS_SCAN_SAMPLE_H

#include "base/arith.h"
#include "support/scratch.h"

TCase *examples_case(void);
TCase *bounds_case(void);
TCase *properties_case(void);

typedef struct sample_column {
    tcb_type type;
    size_t rows;
    const void *values; /* in the element's own C type */
    const uint8_t *presence;
    const int32_t *offsets; /* for arrays only */
    const uint8_t *element_presence;
    bool indexed;
} sample_column;

/* The columns are named c1, c2... */
test_file sample_write(const sample_column *columns, size_t count, tcb_writer_options options);

/* Opens a copy. Both give the columns their logical types, which a bare file does not keep. */
tcb_table *sample_open(test_file file, const sample_column *columns, size_t count);
tcb_table *sample_table(const sample_column *columns, size_t count, tcb_writer_options options);

/* Fills a column with random values of a random kind: sorted, in runs, few, wide and so on. */
sample_column sample_random(test_random *random, tcb_type type, size_t rows);
void sample_free(sample_column *column);

/* From empty to full, scattered or in runs, with noise in the padding. For free(). */
uint8_t *sample_bitmap(test_random *random, size_t count);

size_t sample_item_count(const sample_column *column);
tcb_key sample_item(const sample_column *column, size_t index);

#endif
