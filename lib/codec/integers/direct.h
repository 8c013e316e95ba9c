/* The run and field stages of a stream of counters: stored, seen at a glance, or built. */
#ifndef TCB_CODEC_INTEGERS_DIRECT_H
#define TCB_CODEC_INTEGERS_DIRECT_H

#include "codec/codec.h"

/* Puts the stream on the direct route, or gives TCB_ABSENT if the directory does not allow that. */
TCB_MUST_CHECK tcb_status tcb_counters_open_stored(tcb_values *values, tcb_parser *parser,
                                                   tcb_encoding encoding, tcb_error *error);

/* Puts an open stream on the direct route if it is a constant or an arithmetic sequence. */
void tcb_counters_find_single_run(tcb_values *values);

/* The codec's `list` and `warm`. */
TCB_MUST_CHECK tcb_status tcb_counters_list(tcb_values *values, tcb_lister *lister,
                                            tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_counters_warm(tcb_values *values, tcb_arena *arena,
                                            tcb_direct *direct, tcb_error *error);

#endif
