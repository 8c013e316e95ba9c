#include "keys/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("keys");
    suite_add_tcase(suite, examples_case());
    suite_add_tcase(suite, scan_case());
    suite_add_tcase(suite, sorted_case());
    suite_add_tcase(suite, stored_case());
    suite_add_tcase(suite, control_case());
    suite_add_tcase(suite, records_case());
    suite_add_tcase(suite, types_case());
    suite_add_tcase(suite, constraints_case());
    return suite;
}
