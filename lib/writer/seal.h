/* Encrypting and signing a finished table. */
#ifndef TCB_WRITER_SEAL_H
#define TCB_WRITER_SEAL_H

#include "base/error.h"
#include "tcbmap/writer.h"

static inline bool tcb_options_seal(const tcb_writer_options *options)
{
    return options->encryption_key || options->mac_key;
}

/* Seals a table in place with the keys of `options`. With any key, its header is a signed one. */
TCB_MUST_CHECK tcb_status tcb_seal_table(const tcb_writer_options *options, uint8_t *table,
                                         size_t size, tcb_error *error);

#endif
