#include "arrow/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("arrow");
    suite_add_tcase(suite, export_case());
    suite_add_tcase(suite, import_case());
    suite_add_tcase(suite, pages_case());
    suite_add_tcase(suite, parts_case());
    suite_add_tcase(suite, selection_case());
    return suite;
}
