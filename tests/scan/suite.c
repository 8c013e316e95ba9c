#include "scan/sample.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("scan");
    suite_add_tcase(suite, examples_case());
    suite_add_tcase(suite, bounds_case());
    suite_add_tcase(suite, properties_case());
    return suite;
}
