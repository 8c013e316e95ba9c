#include "reader/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("reader");
    suite_add_tcase(suite, good_case());
    suite_add_tcase(suite, bad_case());
    suite_add_tcase(suite, opening_case());
    suite_add_tcase(suite, access_case());
    suite_add_tcase(suite, checksums_case());
    suite_add_tcase(suite, direct_case());
    suite_add_tcase(suite, costs_case());
    suite_add_tcase(suite, properties_case());
    suite_add_tcase(suite, limits_case());
    return suite;
}
