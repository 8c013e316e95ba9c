/* Any bytes as a table. It starts from bare files, so the fuzzer's work goes into the encodings. */
#include "fuzz/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    demand_sound_reading(data, size, fuzz_options());
    return 0;
}
