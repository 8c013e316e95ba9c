#include "faults/samples.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/hash.h"
#include "table/handle.h"
#include "writer/model.h"
#include "writer/writer.h"

enum { MOST_ROUNDS = 4000, MOST_TRAITS = 256, MOST_ITEMS_PER_ROW = 4 };

/* A trait is a kind, which is an element or one of these, and one or two names. */
enum { ARRAYS = TCB_UNKNOWN, ROW_BITMAP, ELEMENT_BITMAP, SHAPE };

/* What the samples so far have shown. */
typedef struct trait_list {
    uint64_t hashes[MOST_TRAITS];
    size_t count;
} trait_list;

static bool is_new_trait(trait_list *seen, uint64_t kind, const char *first, const char *second)
{
    char words[64];
    int size = snprintf(words, sizeof words, "%s/%s", first ? first : "", second ? second : "");
    uint64_t hash = tcb_hash(words, (size_t)size, kind);
    for (size_t i = 0; i < seen->count; i++)
        if (seen->hashes[i] == hash)
            return false;
    require(seen->count < MOST_TRAITS);
    seen->hashes[seen->count++] = hash;
    return true;
}

/* Whether the samples have shown every encoding that the format allows anywhere. The list is a
 * copy, since asking adds to it. */
static bool has_every_encoding(trait_list seen)
{
    size_t count = seen.count;
    for (tcb_element element = 0; element < TCB_UNKNOWN; element++) {
        is_new_trait(&seen, element, "RAW array", NULL);
        for (unsigned encoding = 0; encoding < TCB_ENCODING_COUNT; encoding++) {
            bool nested = encoding == TCB_WHOLE || encoding == TCB_BITPACK;
            unsigned inner = encoding == TCB_WHOLE ? TCB_VARINT : nested ? TCB_RAW : TCB_DELTA_RLE;
            for (; inner <= TCB_DELTA_RLE && tcb_stream_allows(element, encoding, 106); inner++)
                is_new_trait(&seen, element, tcb_encoding_name(encoding),
                             nested ? tcb_encoding_name(inner) : NULL);
        }
    }
    for (unsigned encoding = TCB_RAW; encoding <= TCB_DELTA_RLE; encoding++) {
        is_new_trait(&seen, ROW_BITMAP, tcb_encoding_name(encoding), NULL);
        is_new_trait(&seen, ELEMENT_BITMAP, tcb_encoding_name(encoding), NULL);
    }
    is_new_trait(&seen, ARRAYS, "RAW", NULL);
    is_new_trait(&seen, ARRAYS, "RLE", NULL);
    is_new_trait(&seen, ARRAYS, NULL, "fixed");
    return seen.count == count;
}

/* The stages of a direct column, and whether it has stored offsets for its rows. */
static bool has_new_shape(trait_list *seen, const tcb_column *column)
{
    const tcb_direct *direct = tcb_values_direct(&column->decoder->values);
    if (!direct || !column->root.slices[TCB_SLICE_DIRECTORY].size)
        return false;
    char stages[16];
    (void)snprintf(stages, sizeof stages, "%x",
                   (unsigned)TCB_SHAPE_KEY(direct->runs, direct->field, direct->value));
    return is_new_trait(seen, SHAPE, stages,
                        column->elements && !column->type.fixed_length ? "rows" : NULL);
}

static bool shows_something_new(trait_list *seen, tcb_bytes bytes)
{
    tcb_table *table = open_bytes(bytes);
    const tcb_column *column = tcb_column_at(table, 0);
    tcb_type type = tcb_column_type(column);
    tcb_encodings has;
    assert_ok(tcb_column_encodings(column, &has, &test_error));
    const char *values = has.elements ? has.elements : type.array ? "RAW array" : has.block;
    bool is_new = is_new_trait(seen, type.element, values, has.inner);
    is_new |= is_new_trait(seen, ARRAYS, has.lengths, type.fixed_length ? "fixed" : "");
    is_new |= is_new_trait(seen, ROW_BITMAP, has.row_bitmap, NULL);
    is_new |= is_new_trait(seen, ELEMENT_BITMAP, has.element_bitmap, NULL);
    is_new |= has_new_shape(seen, column);
    tcb_close(table);
    return is_new;
}

typedef struct candidate_turn {
    size_t turn;
    size_t most_candidates;
} candidate_turn;

static size_t take_turn(void *context, const tcb_candidates *candidates)
{
    candidate_turn *state = context;
    state->most_candidates = TCB_MAX(state->most_candidates, candidates->count);
    return state->turn % candidates->count;
}

static void visit_new_encodings(tcb_writer *writer, trait_list *seen, sample_visitor *visit)
{
    candidate_turn state = {.most_candidates = 1};
    tcb_bytes usual = finish(writer);
    if (shows_something_new(seen, usual))
        visit(usual);
    writer->rules.pick = take_turn;
    writer->rules.pick_context = &state;
    for (; state.turn < state.most_candidates; state.turn++) {
        tcb_bytes bytes = finish(writer);
        if (shows_something_new(seen, bytes))
            visit(bytes);
    }
    writer->rules.pick = NULL;
    writer->rules.pick_context = NULL;
}

void visit_each_encoding(size_t rows, bool bare, sample_visitor *visit)
{
    static const uint32_t versions[] = {103, 106, 107};
    test_random random = test_random_start(rows);
    trait_list seen = {.count = 0};
    for (unsigned round = 0; !has_every_encoding(seen); round++) {
        ck_assert_msg(round < MOST_ROUNDS, "some encoding was never written");
        tcb_writer_options options = {.version = versions[round % 3], .bare = bare};
        tcb_type type = model_random_type(&random, options.version);
        model_table model = {.rows = rows};
        model_add_column(&model, &random, type);
        if (!type.array || (size_t)model.columns[0].offsets[rows] <= rows * MOST_ITEMS_PER_ROW) {
            tcb_writer *writer = open_writer(options);
            assert_ok(model_write(&model, writer, &random));
            visit_new_encodings(writer, &seen, visit);
            tcb_writer_close(writer);
        }
        model_free(&model);
    }
}

static void visit_indexed(size_t rows, const int64_t *keys, sample_visitor *visit)
{
    static const tcb_string words[] = {{"a", 1}, {"", 0}, {"long key 1", 10}, {"long key 2", 10}};
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "number", (tcb_type){.element = TCB_BIGINT});
    declare(writer, "word", (tcb_type){.element = TCB_STRING, .nullable = true});
    for (size_t row = 0; row < rows; row++) {
        tcb_cell cells[] = {{.values = &keys[row]}, {.values = row % 5 ? &words[row % 4] : NULL}};
        assert_ok(tcb_append_row(writer, cells, 2, &test_error));
    }
    assert_ok(tcb_writer_add_index(writer, (size_t[]){0}, 1, &test_error));
    assert_ok(tcb_writer_add_index(writer, (size_t[]){1, 0}, 2, &test_error));
    const tcb_constraint ref = {TCB_CONSTRAINT_REF, 1, {2}, .table = "t", .column = "c"};
    assert_ok(tcb_writer_add_constraint(writer, &ref, &test_error));
    visit(finish(writer));
    tcb_writer_close(writer);
}

void visit_each_index(size_t rows, sample_visitor *visit)
{
    /* The scale decides between the direct, the narrow and the wide map. */
    static const int64_t scales[] = {1, 1000, INT64_C(1) << 40};
    int64_t keys[256] = {0}, count = (int64_t)rows;
    require(rows <= TCB_COUNT_OF(keys));
    for (int64_t step = -3; step <= 3; step += 6) {
        for (int64_t row = 0; row < count; row++)
            keys[row] = row * step;
        visit_indexed(rows, keys, visit);
    }
    for (size_t i = 0; i < TCB_COUNT_OF(scales); i++) {
        for (int64_t row = 0; row < count; row++)
            keys[row] = row * 7 % TCB_MAX(count * 3 / 4, 1) * scales[i];
        visit_indexed(rows, keys, visit);
    }
}
