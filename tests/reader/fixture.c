#include "reader/fixture.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "format/root.h"
#include "kernels/kernels.h"
#include "writer/writer.h"

tcb_table *open_spelled(spelling bytes, const tcb_options *options)
{
    tcb_table *table;
    assert_ok(tcb_open_memory(bytes.data, bytes.size, options, &table, &test_error));
    return table;
}

tcb_table *table_of(size_t rows, const char *columns)
{
    spelling bytes = spell_table(106, rows, columns);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.mode = TCB_MODE_COPY});
    free(bytes.data);
    return table;
}

void require_agreement(const tcb_column *column, size_t most, test_random *random)
{
    agree_verdict verdict;
    if (!agree_on_column(column, most, random, &verdict) || verdict.error.status != TCB_OK)
        ck_abort_msg("%s", verdict.fault[0] ? verdict.fault : verdict.error.message);
}

void require_refusal(const tcb_column *column, tcb_status status)
{
    test_random random = test_random_start(0);
    for (test_access_path path = 0; path < READ_PATH_COUNT; path++) {
        tcb_status actual = test_read_all(column, path, MOST_ITEMS, &random, &test_error);
        if (actual != status && (actual != TCB_ABSENT || path == BY_RANGE))
            ck_abort_msg("reading by %s gave \"%s\"", test_path_name(path),
                         tcb_status_text(actual));
    }
    agree_verdict verdict;
    ck_assert_msg(agree_on_column(column, MOST_ITEMS, &random, &verdict), "%s", verdict.fault);
}

static char text[1024];

static TCB_PRINTF(1, 2) void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t used = strlen(text);
    (void)vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
}

static void print_bytes(const uint8_t *bytes, size_t size, bool all_in_hex)
{
    for (size_t i = 0; i < size; i++)
        print(all_in_hex ? "%02x" : bytes[i] ? "%c" : "\\0", bytes[i]);
}

static void print_item(const tcb_column *column, size_t row)
{
    tcb_value value;
    tcb_status status = tcb_get(column, test_own_ctype(column), row, &value, &test_error);
    if (status == TCB_ABSENT) {
        print("null");
        return;
    }
    assert_ok(status);
    switch (test_own_ctype(column)) {
    case TCB_AS_BOOL: print("%s", value.boolean ? "true" : "false"); break;
    case TCB_AS_I32: print("%" PRId32, value.i32); break;
    case TCB_AS_I64: print("%" PRId64, value.i64); break;
    case TCB_AS_F32: print("%.10g", value.f32); break;
    case TCB_AS_F64: print("%.10g", value.f64); break;
    case TCB_AS_UUID: print_bytes(tcb_uuid_swap(value.uuid).bytes, sizeof value.uuid, true); break;
    case TCB_AS_STRING:
        print("'");
        print_bytes((const uint8_t *)value.string.data, value.string.size, false);
        print("'");
    }
}

static void print_array(const tcb_column *column, size_t row)
{
    tcb_range elements;
    tcb_status status = tcb_get_array(column, row, &elements, &test_error);
    if (status == TCB_ABSENT) {
        print("null");
        return;
    }
    assert_ok(status);
    print("[");
    for (size_t i = 0; i < elements.count; i++) {
        print("%s", i ? "," : "");
        print_item(tcb_column_elements(column), elements.first + i);
    }
    print("]");
}

const char *printed(const tcb_table *table)
{
    text[0] = '\0';
    for (size_t i = 0; i < tcb_column_count(table); i++) {
        const tcb_column *column = tcb_column_at(table, i);
        print("%s", i ? " | " : "");
        for (size_t row = 0; row < tcb_row_count(table); row++) {
            print("%s", row ? " " : "");
            (tcb_column_elements(column) ? print_array : print_item)(column, row);
        }
    }
    return text;
}

static size_t pick_at_random(void *random, const tcb_candidates *candidates)
{
    return test_random_below(random, candidates->count);
}

spelling write_at_random(model_table *model, size_t columns, bool bare, test_random *random)
{
    uint32_t version = test_random_below(random, 4) ? 106 : 107;
    while (model->count < columns)
        model_add_column(model, random, model_random_type(random, version));
    tcb_writer *writer = open_writer((tcb_writer_options){.version = version, .bare = bare});
    assert_ok(model_write(model, writer, random));
    writer->rules.pick = pick_at_random;
    writer->rules.pick_context = random;
    tcb_bytes written = finish(writer);
    spelling bytes = {.data = test_junk(written.size), .size = written.size};
    memcpy(bytes.data, written.data, written.size);
    tcb_writer_close(writer);
    return bytes;
}

static void spell_extension(spelling *out, int32_t tag, size_t size)
{
    spell_counter(out, tag);
    spell(out, "x06 xff 1");
    spell_bytes(out, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
}

static void spell_sum(spelling *out, uint64_t sum)
{
    spell_bytes(out, &sum, sizeof sum);
}

spelling extended_table(const char *root_words, tcb_slice_kind kind, const char *slice_words,
                        const char *shape, const char *block_words)
{
    spelling root = {0}, slice = {0}, block = {0}, out = {0};
    spell(&root, root_words);
    spell(&slice, slice_words);
    spell(&block, block_words);
    spell(&out, HEADER_106 "130 4");
    spell_extension(&out, TCB_TAG_ROOT, root.size + TCB_CHECKSUM_SIZE);
    spell_extension(&out, TCB_TAG_SUMS, 2 * (size_t)TCB_CHECKSUM_SIZE);
    spell_extension(&out, tcb_slice_tag(kind), slice.size);
    spell(&out, "1");
    spell(&out, shape);
    spell_bytes(&out, &(uint32_t){(uint32_t)block.size}, sizeof(uint32_t));
    spell_bytes(&out, root.data, root.size);
    spell_sum(&out, tcb_root_checksum(out.data, out.size, 106));
    spell_sum(&out, tcb_kernels()->checksum(slice.data, slice.size));
    spell_sum(&out, tcb_kernels()->checksum(block.data, block.size));
    spell_bytes(&out, slice.data, slice.size);
    spell_bytes(&out, block.data, block.size);
    free(root.data);
    free(slice.data);
    free(block.data);
    return out;
}
