/* A temporary file that is appended to and read back. It is created by the first append. */
#ifndef TCB_OS_SPILL_FILE_H
#define TCB_OS_SPILL_FILE_H

#include "os/file.h"
#include "os/lock.h"
#include "tcbmap/crypto.h"

/* All zero is an empty file without encryption. Safe to share between threads. */
typedef struct tcb_spill_file {
    const tcb_crypto *crypto; /* NULL unless the file is encrypted */
    uint8_t key[TCB_KEY_SIZE];

    tcb_lock lock; /* guards the rest */
    bool is_open;
    tcb_file file;
    uint64_t size;
} tcb_spill_file;

/* Before the first append. A NULL key changes nothing. `crypto` must outlive the file. */
void tcb_spill_file_encrypt(tcb_spill_file *spilled, const tcb_crypto *crypto, const uint8_t *key);

/* Leaves it all zero. */
void tcb_spill_file_close(tcb_spill_file *spilled);

/* Gives the offset at which the bytes start. */
TCB_MUST_CHECK tcb_status tcb_spill_file_append(tcb_spill_file *spilled, const void *bytes,
                                                size_t size, uint64_t *offset, tcb_error *error);

/* Reads all of any range that has been appended. */
TCB_MUST_CHECK tcb_status tcb_spill_file_read(const tcb_spill_file *spilled, uint64_t offset,
                                              void *bytes, size_t size, tcb_error *error);

#endif
