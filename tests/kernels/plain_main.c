/* Runs the kernel cases where Check is not to be had. An argument names the variant that must be
 * the chosen one, so that a cross build cannot pass on the portable kernels alone. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cases.h"

int main(int argc, char **argv)
{
    printf("seed 1, kernels %s\n", tcb_kernel_name());
    if (argc > 1 && strcmp(argv[1], tcb_kernel_name()) != 0)
        return EXIT_FAILURE;
    for (size_t i = 0; i < kernel_case_count; i++) {
        run_kernel_case(&kernel_cases[i], 1);
        printf("ok %s\n", kernel_cases[i].name);
    }
    return EXIT_SUCCESS;
}
