#include "faults/samples.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/hash.h"
#include "writer/model.h"
#include "writer/writer.h"

enum { ROUNDS = 160, MOST_TRAITS = 256, MOST_ITEMS_PER_ROW = 4 };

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

static bool shows_something_new(trait_list *seen, tcb_bytes bytes)
{
    enum { ARRAYS = TCB_UNKNOWN, ROW_BITMAP, ELEMENT_BITMAP };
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
    for (unsigned round = 0; round < ROUNDS; round++) {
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
