#include "catalog/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalog");
    suite_add_tcase(suite, folder_tests());
    suite_add_tcase(suite, pack_tests());
    suite_add_tcase(suite, reload_tests());
    suite_add_tcase(suite, thread_tests());
    return suite;
}
