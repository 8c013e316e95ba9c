#include "format/extension.h"

#include "kernels/kernels.h"

uint64_t tcb_root_checksum(const uint8_t *head, size_t size, uint32_t version)
{
    size_t start = version >= TCB_SINCE_SIGNED_HEADER ? TCB_KEY_CHECK_AT : 0;
    return tcb_kernels()->checksum(head + start, size - start) + version;
}
