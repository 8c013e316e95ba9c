/* Runs the API tests in the working folder, which must be empty. They need no Check and no private
 * function, so they suit cross builds, a DLL and the amalgamation. */
#include <stdio.h>

#include "ports/cases.h"
#include "support/random.h"

#define RUN_API_CASE(name)                                                                         \
    name();                                                                                        \
    puts("ok " #name);

int main(void)
{
    insist(setvbuf(stdout, NULL, _IONBF, 0) == 0);
    printf("seed %llu, kernels %s, %zu-bit, pages of %zu\n", (unsigned long long)test_seed(),
           tcb_kernel_name(), 8 * sizeof(size_t), system_page_size());
    EACH_API_CASE(RUN_API_CASE)
    return 0;
}
