#include "codec/integers/direct.h"

#include "codec/allowance.h"
#include "codec/direct/direct.h"

/* Warming keeps runs that are this long on average, and spells out shorter ones. */
enum { SHORTEST_KEPT_RUN = 4 };

static void describe_counters(tcb_direct *direct, const uint8_t *first, uint32_t width,
                              uint32_t stride, uint32_t slots)
{
    tcb_field_stage field = TCB_MIN(TCB_FIELD_COUNTER1 + width - 1, TCB_FIELD_COUNTER_WIDE);
    tcb_set_fields(direct, field, first, width * 8, slots);
    direct->marks = tcb_counter_marks(width);
    direct->stride = stride;
}

tcb_status tcb_counters_open_stored(tcb_values *values, tcb_parser *parser, tcb_encoding encoding,
                                    tcb_error *error)
{
    const tcb_directory_head *head = &parser->stored.head;
    bool runs = encoding == TCB_RLE && head->length_width;
    if (!head->counter_width || !values->count || !(runs || encoding == TCB_VARINT))
        return TCB_ABSENT;
    uint32_t length_width = runs ? head->length_width : 0;
    uint32_t stride = length_width + head->counter_width;
    uint32_t slots = runs ? head->runs : values->count;
    if (!slots || (uint64_t)slots * stride != tcb_input_left(&parser->in))
        return TCB_MALFORMED(&parser->in, error, "the directory does not fit the counters");
    describe_counters(&values->described, tcb_input_next(&parser->in) + length_width,
                      head->counter_width, stride, slots);
    if (runs)
        TCB_TRY(tcb_ranks_open(&values->described, values->count, &parser->stored.lists, error));
    tcb_values_go_direct(values);
    return TCB_OK;
}

void tcb_counters_find_single_run(tcb_values *values)
{
    const tcb_integers *stream = &values->integers;
    tcb_position position = stream->seek.start;
    tcb_input in = tcb_block_input(values->block, position.offset);
    tcb_integer_run run;
    if (!stream->runs || !values->count ||
        tcb_input_left(&in) > 2 * (size_t)TCB_COUNTER32_MAX_SIZE ||
        tcb_integers_next_run(stream, &position, values->count, &run, NULL) < 0 ||
        run.count != values->count || position.left || position.offset != values->block->size)
        return;

    tcb_direct *direct = &values->described;
    if (stream->sums) {
        direct->field = TCB_FIELD_SEQUENCE;
        direct->base = (uint64_t)run.value;
        direct->stride = (uint32_t)run.step;
        direct->slots = values->count;
    } else {
        uint32_t length;
        if (tcb_input_count(&in, &length, NULL) < 0 ||
            tcb_input_left(&in) - 1 >= TCB_COUNTER32_MAX_SIZE)
            return;
        describe_counters(direct, tcb_input_next(&in), (uint32_t)tcb_input_left(&in), 0,
                          values->count);
    }
    tcb_values_go_direct(values);
}

/* Whether `count` counters, `stride` bytes apart, each end with their byte `width` - 1. */
static bool counters_end_in_place(const uint8_t *bytes, size_t count, size_t width, size_t stride)
{
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++)
        seen |= bytes[i * stride + width - 1];
    return seen < 0x80;
}

/* Passes all the runs, counting them in `*runs`. Their lengths go to the lister, if there is one.
 */
static tcb_status list_runs(const tcb_integers *stream, tcb_lister *lister, uint32_t *runs,
                            tcb_error *error)
{
    uint32_t lengths[TCB_TILE];
    tcb_position position = stream->seek.start;
    if (lister)
        tcb_directory_begin_runs(&lister->writer, (uint32_t)stream->count, *runs);
    size_t count;
    for (*runs = 0; position.item < stream->count; *runs += (uint32_t)count) {
        for (count = 0; count < TCB_TILE && position.item < stream->count; count++) {
            tcb_integer_run run;
            TCB_TRY(tcb_integers_next_run(stream, &position, stream->count, &run, error));
            lengths[count] = (uint32_t)run.count;
        }
        if (lister) {
            TCB_TRY(tcb_directory_add_runs(&lister->writer, lengths, count, error));
            TCB_TRY(tcb_lister_compare(lister, error));
        }
    }
    return lister ? tcb_directory_end_runs(&lister->writer, error) : TCB_OK;
}

tcb_status tcb_counters_list(tcb_values *values, tcb_lister *lister, tcb_error *error)
{
    const tcb_integers *stream = &values->integers;
    const tcb_directory_head *stored = lister->stored;
    if (!stored->counter_width || stream->sums || stream->runs != (stored->length_width != 0))
        return TCB_OK;
    uint32_t slots = stream->runs ? stored->runs : values->count;
    if (stream->runs)
        TCB_TRY(list_runs(stream, lister, &slots, error));

    /* The stream has one last byte for each counter, so it is enough to find those in place. */
    tcb_input in = tcb_block_input(values->block, stream->seek.start.offset);
    size_t stride = stored->length_width + stored->counter_width;
    if ((uint64_t)slots * stride != tcb_input_left(&in) ||
        !counters_end_in_place(tcb_input_next(&in), slots, stride, stride) ||
        (stream->runs &&
         !counters_end_in_place(tcb_input_next(&in), slots, stored->length_width, stride)))
        return TCB_ABSENT;
    lister->writer.head.counter_width = stored->counter_width;
    lister->writer.head.length_width = stored->length_width;
    lister->writer.head.runs = stream->runs ? slots : 0;
    return TCB_OK;
}

/* The numbers of the next slots: one for each item, or for each run. */
static tcb_status next_slots(const tcb_integers *stream, bool by_runs, tcb_position *position,
                             size_t count, int32_t *numbers, tcb_error *error)
{
    if (!by_runs)
        return tcb_integers_read(stream, position, count, numbers, error);
    for (size_t i = 0; i < count; i++) {
        tcb_integer_run run;
        TCB_TRY(tcb_integers_next_run(stream, position, stream->count, &run, error));
        numbers[i] = run.value;
    }
    return TCB_OK;
}

/* A counter of `width` bytes, in the low bytes of a word. */
static uint64_t spread_counter(int32_t number, uint32_t width)
{
    uint64_t zigzag = tcb_zigzag_encode(number), bytes = tcb_counter_marks(width);
    for (unsigned i = 0; i < TCB_COUNTER32_MAX_SIZE; i++)
        bytes |= (zigzag >> i * 7 & 0x7F) << i * 8;
    return bytes;
}

/* Gives the slots fields of one width: bits for plain integers, as in the default layout, and
 * counters for the rest. */
static tcb_status warm_fields(const tcb_values *values, tcb_arena *arena, tcb_direct *direct,
                              tcb_error *error)
{
    const tcb_integers *stream = &values->integers;
    TCB_LINE_ALIGNED int32_t numbers[TCB_TILE];
    tcb_summary32 summary = {INT32_MAX, INT32_MIN, 0};
    tcb_position position = stream->seek.start;
    size_t slots = direct->slots;
    TCB_TRY(tcb_allowance_check(arena, values->block, slots, error));
    for (size_t done = 0, step; done < slots; done += step) {
        step = TCB_MIN(slots - done, TCB_TILE);
        TCB_TRY(next_slots(stream, direct->runs, &position, step, numbers, error));
        tcb_kernels()->summarize32(numbers, NULL, step, &summary);
    }

    bool bits = !direct->runs && direct->value <= TCB_VALUE_I32;
    uint64_t widest = bits ? (uint32_t)summary.max - (uint32_t)summary.min
                           : tcb_zigzag_encode(summary.min) | tcb_zigzag_encode(summary.max);
    uint32_t width = (uint32_t)tcb_divide_up(tcb_bit_length(widest | 1), bits ? 8 : 7);
    uint8_t *out;
    TCB_TRY(tcb_allowance_allocate(arena, values->block, (uint64_t)slots * width, &out, error));
    describe_counters(direct, out, width, width, (uint32_t)slots);
    if (bits) {
        direct->field = TCB_FIELD_BITS;
        direct->base = (uint64_t)summary.min;
    }

    position = stream->seek.start;
    for (size_t done = 0, step; done < slots; done += step) {
        step = TCB_MIN(slots - done, TCB_TILE);
        TCB_TRY(next_slots(stream, direct->runs, &position, step, numbers, error));
        for (size_t i = 0; i < step; i++, out += width)
            tcb_store_u64(out, bits ? (uint32_t)numbers[i] - (uint32_t)summary.min
                                    : spread_counter(numbers[i], width));
    }
    return TCB_OK;
}

static tcb_status warm_ranks(const tcb_values *values, tcb_arena *arena, tcb_direct *direct,
                             tcb_error *error)
{
    uint64_t words = values->count / TCB_RANK_ITEMS;
    if (tcb_runs_are_long(values->count, direct->slots))
        words = words / TCB_RANK_ITEMS + direct->slots;
    TCB_TRY(tcb_allowance_check(arena, values->block, words * TCB_RANK_SIZE, error));
    tcb_lister lister;
    tcb_input list;
    tcb_lister_start(&lister, arena->heap, NULL);
    tcb_status status = list_runs(&values->integers, &lister, &direct->slots, error);
    TCB_TRY(tcb_lister_keep(&lister, status, arena, &list, error));
    return tcb_ranks_open(direct, values->count, &list, error);
}

tcb_status tcb_counters_warm(tcb_values *values, tcb_arena *arena, tcb_direct *direct,
                             tcb_error *error)
{
    const tcb_integers *stream = &values->integers;
    direct->slots = values->count;
    if (stream->runs && !stream->sums) {
        uint32_t runs = 0;
        TCB_TRY(list_runs(stream, NULL, &runs, error));
        if (runs && runs <= values->count / SHORTEST_KEPT_RUN) {
            direct->slots = runs;
            TCB_TRY(warm_ranks(values, arena, direct, error));
        }
    }
    return warm_fields(values, arena, direct, error);
}
