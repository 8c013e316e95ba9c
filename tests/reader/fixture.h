/* What the reader's tests share. Each function fails the test if it cannot do its job. */
#ifndef TESTS_READER_FIXTURE_H
#define TESTS_READER_FIXTURE_H

#include <stdlib.h>

#include "base/arith.h"
#include "format/extension.h"
#include "reader/spell.h"
#include "support/agree.h"
#include "writer/model.h"

#ifdef TCB_NO_MMAP
enum { CAN_MAP = false };
#else
enum { CAN_MAP = true };
#endif

/* Columns longer than this are read only at their ends. */
enum { MOST_ITEMS = 1 << 17 };

/* `options` may be NULL. */
tcb_table *open_spelled(spelling bytes, const tcb_options *options);

/* A table of version 106 that owns its bytes; see spell_table(). */
tcb_table *table_of(size_t rows, const char *columns);

/* Every way to read gives the same answers, and no error. */
void require_agreement(const tcb_column *column, size_t most, test_random *random);

/* Every way to read fails, or does not apply, and one that fails leaves `test_error`. */
void require_refusal(const tcb_column *column, tcb_status status);

/* The cells as text, such as "1 null 3 | ['a',null] [] null". Valid until the next call. */
const char *printed(const tcb_table *table);

/* Fills `model` with random columns of `model->rows` rows, and writes them in encodings that
 * `random` picks from all the legal ones. Free `data`, and the model. */
spelling write_at_random(model_table *model, size_t columns, bool bare, test_random *random);

/* One column of 130 rows, with one slice, under the right checksums. `shape` is its wire, encoding
 * and count. */
spelling extended_table(const char *root_words, tcb_slice_kind kind, const char *slice_words,
                        const char *shape, const char *block_words);

TCase *direct_case(void);
TCase *good_case(void);
TCase *bad_case(void);
TCase *opening_case(void);
TCase *access_case(void);
TCase *checksums_case(void);
TCase *costs_case(void);
TCase *properties_case(void);
TCase *limits_case(void);

#endif
