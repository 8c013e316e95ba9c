#include "reader/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("reader");
    suite_add_tcase(suite, good_case());
    suite_add_tcase(suite, bad_case());
    return suite;
}
