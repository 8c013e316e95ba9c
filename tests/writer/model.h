/* Random tables held as plain arrays, to be written and compared with what is read back. */
#ifndef TESTS_WRITER_MODEL_H
#define TESTS_WRITER_MODEL_H

#include "support/test.h"
#include "tcbmap/crypto.h"

/* Absent items hold values too, which the writer must drop. */
typedef struct model_column {
    tcb_field field;
    char name[16];
    size_t rows;
    uint8_t *presence;
    int32_t *offsets; /* for arrays only */
    uint8_t *element_presence;
    uint8_t *values;
    char *text;
} model_column;

enum { MODEL_MOST_COLUMNS = 16 };

typedef struct model_table {
    size_t rows;
    size_t count;
    model_column columns[MODEL_MOST_COLUMNS];
} model_table;

tcb_type model_random_type(test_random *random, uint32_t version);
void model_add_column(model_table *table, test_random *random, tcb_type type);
void model_free(model_table *table);

/* Declares the columns and appends the rows, in pieces and by means that `random` picks. */
tcb_status model_write(const model_table *table, tcb_writer *writer, test_random *random);

/* Opens a writer, fills it and finishes it. The bytes are valid until `*writer` is closed. */
tcb_bytes model_bytes(const model_table *table, const tcb_writer_options *options,
                      test_random *random, tcb_writer **writer);

/* Fails the test if a cell differs, and otherwise gives the first error of any read. */
tcb_status model_compare_cells(const model_table *table, const tcb_table *read);

/* Verifies the bytes, and reads them in every way. */
void model_check(const model_table *table, tcb_bytes bytes, test_random *random);

/* For tests that need no model. Each fails the test if it cannot do its job. */
tcb_writer *open_writer(tcb_writer_options options);
void declare(tcb_writer *writer, const char *name, tcb_type type);
tcb_bytes finish(tcb_writer *writer);
tcb_table *open_bytes(tcb_bytes bytes);
bool same_bytes(tcb_bytes a, tcb_bytes b);

TCase *round_trip_case(void);
TCase *bytes_case(void);
TCase *layouts_case(void);
TCase *refusals_case(void);
TCase *files_case(void);
TCase *keys_case(void);
TCase *large_case(void);
TCase *parts_case(void);

#endif
