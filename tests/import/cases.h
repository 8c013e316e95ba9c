#ifndef TESTS_IMPORT_CASES_H
#define TESTS_IMPORT_CASES_H

#include "support/test.h"

TCase *values_case(void);
TCase *tables_case(void);

#endif
