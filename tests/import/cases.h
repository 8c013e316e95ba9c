#ifndef TESTS_IMPORT_CASES_H
#define TESTS_IMPORT_CASES_H

#include "support/test.h"

TCase *value_cases(void);
TCase *syntax_cases(void);
TCase *table_cases(void);

#endif
