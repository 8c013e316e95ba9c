/* The kernel cases under Check, and the choice of variant. */
#include <stdlib.h>

#include "kernels/cases.h"
#include "support/test.h"

START_TEST(variants_match_the_models)
{
    run_kernel_case(&kernel_cases[_i], test_random_start((uint64_t)_i).state);
}
END_TEST

START_TEST(the_best_variant_is_chosen_unless_another_is_named)
{
    size_t best = 0;
    while (tcb_kernel_variant(best + 1))
        best++;
    ck_assert_str_eq(tcb_kernel_variant(0)->name, "portable");
    for (size_t i = 0; i <= best; i++) {
        ck_assert_int_eq(setenv("TCB_KERNELS", tcb_kernel_variant(i)->name, 1), 0);
        ck_assert_ptr_eq(tcb_choose_kernels(), tcb_kernel_variant(i));
        ck_assert_str_eq(tcb_kernel_name(), tcb_kernel_variant(i)->name);
    }
    ck_assert_int_eq(unsetenv("TCB_KERNELS"), 0);
    ck_assert_ptr_eq(tcb_choose_kernels(), tcb_kernel_variant(best));
    ck_assert_ptr_eq(tcb_kernels(), tcb_kernel_variant(best));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernels");
    TCase *tests = tcase_create("kernels");
    tcase_add_loop_test(tests, variants_match_the_models, 0, (int)kernel_case_count);
    tcase_add_test(tests, the_best_variant_is_chosen_unless_another_is_named);
    suite_add_tcase(suite, tests);
    return suite;
}
