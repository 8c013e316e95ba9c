/* Bytes that are handed on piece by piece, and need never be in memory all at once. */
#ifndef TCB_BASE_SINK_H
#define TCB_BASE_SINK_H

#include "base/error.h"

/* Takes the next piece, which is valid only during the call. */
typedef tcb_status tcb_sink(void *context, const uint8_t *bytes, size_t size, tcb_error *error);

#endif
