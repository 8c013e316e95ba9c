/* Streams of 32-bit integers as VARINT, DELTA, RLE or DELTA_RLE. Values, dictionary codes, array
 * lengths and encoded bytes are all stored this way. */
#ifndef TCB_CODEC_INTEGERS_DECODE_H
#define TCB_CODEC_INTEGERS_DECODE_H

#include "codec/seek.h"

typedef struct tcb_integers {
    tcb_block *block;
    uint64_t count;
    bool runs; /* pairs of a length and a number, not single numbers */
    bool sums; /* each number is added to the value before */
    tcb_seek seek;
} tcb_integers;

/* value, value + step, value + 2 * step... without wrapping. */
typedef struct tcb_integer_run {
    uint64_t count;
    int32_t value;
    int32_t step;
} tcb_integer_run;

static inline bool tcb_is_integer_encoding(unsigned encoding)
{
    return encoding >= TCB_VARINT && encoding <= TCB_DELTA_RLE;
}

/* Starts a stream at the parser's position and leaves the parser there. For TCB_ROLE_LENGTHS,
 * `encoding` is VARINT or RLE and the values are the running totals. */
TCB_MUST_CHECK tcb_status tcb_integers_open(tcb_integers *stream, tcb_parser *parser,
                                            tcb_stream_role role, tcb_encoding encoding,
                                            uint64_t count, tcb_error *error);

/* For an `item` of at most the count. */
TCB_MUST_CHECK tcb_status tcb_integers_seek(tcb_integers *stream, uint64_t item,
                                            tcb_position *position, tcb_error *error);

/* Both advance `position`, and want no more items than are left. A run, for a stream of runs
 * only, has between 1 and `most` of them. */
TCB_MUST_CHECK tcb_status tcb_integers_read(const tcb_integers *stream, tcb_position *position,
                                            size_t count, int32_t *out, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_integers_next_run(const tcb_integers *stream, tcb_position *position,
                                                uint64_t most, tcb_integer_run *run,
                                                tcb_error *error);

/* Decodes all of a stream without expanding its runs. It gives TCB_ERR_CORRUPT with `fault` if a
 * value, taken as unsigned, is above `most`, or if a `rising` stream ever falls. */
typedef struct tcb_integer_rule {
    uint32_t most;
    bool rising;
    const char *fault;
} tcb_integer_rule;

TCB_MUST_CHECK tcb_status tcb_integers_verify(const tcb_integers *stream, tcb_integer_rule rule,
                                              tcb_error *error);

static inline tcb_status tcb_integers_refuse(const tcb_integers *stream, const tcb_position *from,
                                             const char *fault, tcb_error *error)
{
    tcb_input in = tcb_block_input(stream->block, from->offset);
    return TCB_MALFORMED(&in, error, "%s, among the values that start", fault);
}

/* Whether previous <= values[0] <= values[1]... */
bool tcb_never_falls(int32_t previous, const int32_t *values, size_t count);

#endif
