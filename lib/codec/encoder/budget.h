/* Trading bytes for reading speed across the blocks of a table. */
#ifndef TCB_CODEC_ENCODER_BUDGET_H
#define TCB_CODEC_ENCODER_BUDGET_H

#include "codec/encoder/block.h"

/* Starts from the smallest choices and spends up to `spare` bytes on quicker ones, best value
 * first. Returns what it spent, by the choices' estimates of seek points. */
int64_t tcb_spend_budget(tcb_block_plan *plans, size_t count, int64_t spare);

#endif
