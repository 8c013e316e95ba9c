#ifndef TESTS_IMPORT_CASES_H
#define TESTS_IMPORT_CASES_H

#include "import/import.h"
#include "support/test.h"

typedef struct imported {
    tcb_writer *writer;
    tcb_table *table; /* NULL if the text was refused */
    tcb_string bytes;
    size_t failures;
    char messages[2048];
    size_t last_line; /* of the last row */
} imported;

imported import_text(char *text, size_t size, import_options options);
void close_imported(imported result);

TCase *values_case(void);
TCase *tables_case(void);
TCase *chunks_case(void);

#endif
