#include "cases.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("import");
    suite_add_tcase(suite, value_cases());
    suite_add_tcase(suite, table_cases());
    suite_add_tcase(suite, syntax_cases());
    return suite;
}
