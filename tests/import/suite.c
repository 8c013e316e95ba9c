#include "cases.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("import");
    suite_add_tcase(suite, values_case());
    suite_add_tcase(suite, tables_case());
    suite_add_tcase(suite, chunks_case());
    return suite;
}
