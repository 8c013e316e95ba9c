#include "writer/model.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("writer");
    suite_add_tcase(suite, bytes_case());
    suite_add_tcase(suite, round_trip_case());
    suite_add_tcase(suite, layouts_case());
    suite_add_tcase(suite, refusals_case());
    suite_add_tcase(suite, files_case());
    suite_add_tcase(suite, keys_case());
    suite_add_tcase(suite, large_case());
    suite_add_tcase(suite, parts_case());
    return suite;
}
