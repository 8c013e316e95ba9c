#include "catalog/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalog");
    suite_add_tcase(suite, datasets_case());
    suite_add_tcase(suite, folders_case());
    suite_add_tcase(suite, packs_case());
    suite_add_tcase(suite, reloads_case());
    suite_add_tcase(suite, shipping_case());
    suite_add_tcase(suite, threads_case());
    return suite;
}
