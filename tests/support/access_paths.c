#include "support/access_paths.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"

enum { JUNK = 0xA5 };

void *test_junk(size_t size)
{
    void *memory = malloc(size ? size : 1);
    if (!memory)
        abort();
    return memset(memory, JUNK, size);
}

tcb_ctype test_own_ctype(const tcb_column *column)
{
    tcb_type type = tcb_column_type(column);
    return type.array ? TCB_AS_I32 : tcb_element_ctype(type.element);
}

test_reading test_reading_start(const tcb_column *column, tcb_ctype as, tcb_range rows)
{
    test_reading reading = {column, as, tcb_column_type(column).array, rows, .breach = NULL};
    reading.size = reading.arrays ? sizeof(tcb_range) : tcb_ctype_size(as);
    reading.values = test_junk(rows.count * reading.size);
    reading.presence = test_junk(tcb_bitmap_size(rows.count));
    return reading;
}

void test_reading_free(test_reading *reading)
{
    free(reading->values);
    free(reading->presence);
}

tcb_value test_reading_value(const test_reading *reading, size_t index)
{
    tcb_value value = {.uuid = {{0}}};
    memcpy(&value, reading->values + index * reading->size, reading->size);
    return value;
}

static void promise(test_reading *reading, bool kept, const char *breach)
{
    if (!kept)
        reading->breach = breach;
}

static void put(test_reading *reading, size_t row, const void *value, bool present)
{
    size_t index = row - reading->rows.first;
    memcpy(reading->values + index * reading->size, value, reading->size);
    reading->presence[index / 8] &= (uint8_t) ~(1U << index % 8);
    reading->presence[index / 8] |= (uint8_t)(present << index % 8);
}

static void put_offsets(test_reading *reading, size_t row, const int32_t *offsets, bool present)
{
    promise(reading, offsets[0] >= 0 && offsets[0] <= offsets[1], "offsets fall");
    size_t first = (size_t)offsets[0];
    put(reading, row, &(tcb_range){first, present ? (size_t)offsets[1] - first : 0}, present);
}

/* Item `index` of a view, as a caller who uses the accessors gets it. */
static tcb_value viewed_value(const tcb_view *view, size_t index)
{
#if FLT_EVAL_METHOD == 2
    /* The x87 quiets a signalling NaN that is returned by value, so a NaN is taken from memory. */
    if ((view->ctype == TCB_AS_F32 && isnan(tcb_view_f32(view, index))) ||
        (view->ctype == TCB_AS_F64 && isnan(tcb_view_f64(view, index)))) {
        tcb_value stored = {0};
        size_t size = tcb_ctype_size(view->ctype);
        memcpy(&stored, view->bytes + index * size, size);
        return stored;
    }
#endif
    switch (view->ctype) {
    case TCB_AS_BOOL: return (tcb_value){.boolean = tcb_view_bool(view, index)};
    case TCB_AS_I32: return (tcb_value){.i32 = tcb_view_i32(view, index)};
    case TCB_AS_I64: return (tcb_value){.i64 = tcb_view_i64(view, index)};
    case TCB_AS_F32: return (tcb_value){.f32 = tcb_view_f32(view, index)};
    case TCB_AS_F64: return (tcb_value){.f64 = tcb_view_f64(view, index)};
    case TCB_AS_STRING: return (tcb_value){.string = tcb_view_string(view, index)};
    default: return (tcb_value){.uuid = tcb_view_uuid(view, index)};
    }
}

static void check_padding(test_reading *reading, const uint8_t *bits, size_t count)
{
    promise(reading, count % 8 == 0 || bits[count / 8] >> count % 8 == 0, "a padding bit is set");
}

static size_t end_of(const test_reading *reading)
{
    return reading->rows.first + reading->rows.count;
}

/* Sizes on both sides of those at which the reader changes its method. */
static size_t piece_size(test_random *random, size_t left)
{
    static const size_t scales[] = {4, 70, 300, 5000};
    size_t size = 1 + test_random_below(random, scales[test_random_below(random, 4)]);
    return TCB_MIN(size, left);
}

static tcb_status by_range(test_reading *reading, test_random *random, tcb_error *error)
{
    (void)random;
    size_t first = reading->rows.first, count = reading->rows.count;
    int32_t *offsets = reading->arrays ? test_junk((count + 1) * sizeof *offsets) : NULL;
    tcb_status status =
        offsets ? tcb_read_offsets(reading->column, first, count, offsets, reading->presence, error)
                : tcb_read(reading->column, reading->as, first, count, reading->values,
                           reading->presence, error);
    if (status == TCB_OK)
        check_padding(reading, reading->presence, count);
    for (size_t i = 0; status == TCB_OK && offsets && i < count; i++)
        put_offsets(reading, first + i, offsets + i, tcb_bit(reading->presence, i));
    free(offsets);
    return status;
}

/* Copies a piece that was read on its own, of the listed rows or else of its range. */
static tcb_status take_piece(test_reading *reading, test_reading *piece, const uint32_t *rows,
                             tcb_status status)
{
    promise(reading, !piece->breach, piece->breach);
    for (size_t i = 0; status == TCB_OK && i < piece->rows.count; i++)
        put(reading, rows ? rows[i] : piece->rows.first + i, piece->values + i * piece->size,
            tcb_bit(piece->presence, i));
    test_reading_free(piece);
    return status;
}

/* From a random row to the end, and then from the start. */
static tcb_status by_batches(test_reading *reading, test_random *random, tcb_error *error)
{
    size_t total = reading->rows.count, start = test_random_below(random, total + 1);
    for (size_t done = 0, step; done < total; done += step) {
        size_t at = (start + done) % total;
        step = piece_size(random, TCB_MIN(total - at, total - done));
        test_reading piece = test_reading_start(reading->column, reading->as,
                                                (tcb_range){reading->rows.first + at, step});
        TCB_TRY(take_piece(reading, &piece, NULL, by_range(&piece, random, error)));
    }
    return total ? TCB_OK : TCB_ABSENT;
}

/* The typed calls are compiled into their caller, and tcb_get() is not. */
static tcb_status get_by_either_call(const tcb_column *column, tcb_ctype as, size_t row,
                                     tcb_value *value, test_random *random, tcb_error *error)
{
    if (test_random_below(random, 2))
        switch (as) {
        case TCB_AS_BOOL: return tcb_get_bool(column, row, &value->boolean, error);
        case TCB_AS_I32: return tcb_get_i32(column, row, &value->i32, error);
        case TCB_AS_I64: return tcb_get_i64(column, row, &value->i64, error);
        case TCB_AS_F32: return tcb_get_f32(column, row, &value->f32, error);
        case TCB_AS_F64: return tcb_get_f64(column, row, &value->f64, error);
        case TCB_AS_STRING: return tcb_get_string(column, row, &value->string, error);
        case TCB_AS_UUID: return tcb_get_uuid(column, row, &value->uuid, error);
        }
    return tcb_get(column, as, row, value, error);
}

/* Backwards, so that the first one needs every seek point. */
static tcb_status by_cell(test_reading *reading, test_random *random, tcb_error *error)
{
    for (size_t row = end_of(reading); row-- > reading->rows.first;) {
        union {
            tcb_value value;
            tcb_range elements;
        } cell;
        memset(&cell, JUNK, sizeof cell);
        tcb_status status =
            reading->arrays
                ? tcb_get_array(reading->column, row, &cell.elements, error)
                : get_by_either_call(reading->column, reading->as, row, &cell.value, random, error);
        TCB_TRY(status);
        put(reading, row, &cell, status == TCB_OK);
    }
    return reading->rows.count ? TCB_OK : TCB_ABSENT;
}

static tcb_status gather_piece(test_reading *reading, const uint32_t *rows, size_t count,
                               tcb_error *error)
{
    test_reading piece = test_reading_start(reading->column, reading->as, (tcb_range){0, count});
    tcb_status status =
        reading->arrays
            ? tcb_gather_arrays(piece.column, rows, count, (void *)piece.values, piece.presence,
                                error)
            : tcb_gather(piece.column, piece.as, rows, count, piece.values, piece.presence, error);
    if (status == TCB_OK)
        check_padding(reading, piece.presence, count);
    return take_piece(reading, &piece, rows, status);
}

/* Every row, shuffled a little or a lot, and then a few of them again. */
static tcb_status by_gather(test_reading *reading, test_random *random, tcb_error *error)
{
    size_t count = reading->rows.count, total = count + count / 16;
    uint32_t *rows = test_junk(total * sizeof *rows);
    size_t reach = test_random_below(random, 2) ? count : 20;
    for (size_t i = 0; i < count; i++) {
        size_t other = i - test_random_below(random, TCB_MIN(i, reach) + 1);
        rows[i] = rows[other];
        rows[other] = (uint32_t)(reading->rows.first + i);
    }
    for (size_t i = count; i < total; i++)
        rows[i] = rows[i - 1 - test_random_below(random, 3)];
    tcb_status status = count ? TCB_OK : TCB_ABSENT;
    for (size_t done = 0, step; status == TCB_OK && done < total; done += step) {
        step = piece_size(random, total - done);
        status = gather_piece(reading, rows + done, step, error);
    }
    free(rows);
    return status;
}

static tcb_status by_view(test_reading *reading, test_random *random, tcb_error *error)
{
    (void)random;
    tcb_view view;
    size_t length;
    TCB_TRY(tcb_column_length(reading->column, &length, error));
    /* A view of a huge column, for a few of its rows, would only find the memory limit. */
    if (length != reading->rows.count)
        return TCB_ABSENT;
    TCB_TRY(tcb_column_view(reading->column, reading->as, &view, error));
    size_t alignment = view.ctype >= TCB_AS_STRING ? 1 : tcb_ctype_size(view.ctype);
    promise(reading, view.count == length && view.ctype == reading->as, "the view is misdescribed");
    promise(reading, view.values == ((uintptr_t)view.bytes % alignment ? NULL : view.bytes),
            "the view's typed pointer does not follow its alignment");
    promise(reading, !view.presence == !tcb_column_type(reading->column).nullable,
            "the view's bitmap does not follow the type");
    if (length && !view.values && (reading->arrays || view.ctype == TCB_AS_STRING)) {
        promise(reading, false, "a view of offsets or strings has no typed pointer");
        return TCB_OK;
    }
    for (size_t row = 0; row < length; row++) {
        if (reading->arrays) {
            put_offsets(reading, row, (const int32_t *)view.values + row,
                        tcb_bit(view.presence, row));
        } else {
            tcb_value value = viewed_value(&view, row);
            put(reading, row, &value, tcb_bit(view.presence, row));
        }
    }
    return TCB_OK;
}

static bool in_own_type(const test_reading *reading)
{
    return !reading->arrays && reading->as == test_own_ctype(reading->column);
}

static tcb_status by_borrowing(test_reading *reading, test_random *random, tcb_error *error)
{
    (void)random;
    size_t first = reading->rows.first, count = reading->rows.count;
    tcb_view view = {.ctype = reading->as};
    tcb_status status = in_own_type(reading)
                            ? tcb_borrow_values(reading->column, first, count, &view.bytes, error)
                            : TCB_ABSENT;
    if (status != TCB_OK)
        return status;
    TCB_TRY(tcb_borrow_presence(reading->column, first, count, &view.presence, error));
    if (!view.presence) {
        TCB_TRY(tcb_read_presence(reading->column, first, count, reading->presence, error));
        view.presence = reading->presence;
    }
    for (size_t i = 0; i < count; i++) {
        tcb_value value = viewed_value(&view, i);
        put(reading, first + i, &value, tcb_bit(view.presence, i));
    }
    return TCB_OK;
}

/* Each takes a step from `*row`, which is before `end`, and moves it on. */
typedef tcb_status cursor_step(test_reading *reading, tcb_cursor *cursor, size_t *row, size_t end,
                               tcb_error *error);

static tcb_status step_by_value(test_reading *reading, tcb_cursor *cursor, size_t *row, size_t end,
                                tcb_error *error)
{
    (void)end;
    tcb_value value;
    memset(&value, JUNK, sizeof value);
    tcb_status status = tcb_cursor_next(cursor, &value, error);
    TCB_TRY(status);
    promise(reading, status != TCB_END, "the cursor ends early");
    put(reading, (*row)++, &value, status == TCB_OK);
    return TCB_OK;
}

static tcb_value value_in_run(test_reading *reading, const tcb_run *run, size_t index)
{
    tcb_value value = run->value;
    int64_t change = (int64_t)run->step * (int64_t)index;
    if (!change)
        return value;
    if (reading->as == TCB_AS_F64) {
        value.f64 += (double)change;
    } else if (reading->as == TCB_AS_I64) {
        value.i64 += change;
    } else {
        change += value.i32;
        promise(reading, change >= INT32_MIN && change <= INT32_MAX, "a run wraps");
        value.i32 = (int32_t)change;
    }
    return value;
}

static tcb_status step_by_run(test_reading *reading, tcb_cursor *cursor, size_t *row, size_t end,
                              tcb_error *error)
{
    tcb_run run;
    tcb_status status = tcb_cursor_next_run(cursor, &run, error);
    TCB_TRY(status);
    if (status != TCB_OK || run.rows.first != *row || !run.rows.count) {
        promise(reading, false, "a run is empty or out of place");
        *row = end;
    }
    for (size_t i = 0; *row < end && i < run.rows.count; i++) {
        tcb_value value = value_in_run(reading, &run, i);
        put(reading, (*row)++, &value, run.present);
    }
    return TCB_OK;
}

/* From a random row to the end, and after a seek from the start. */
static tcb_status with_cursor(test_reading *reading, cursor_step *step, test_random *random,
                              tcb_error *error)
{
    if (reading->arrays)
        return TCB_ABSENT;
    tcb_cursor *cursor;
    TCB_TRY(tcb_cursor_open(reading->column, reading->as, &cursor, error));
    size_t middle = reading->rows.first + test_random_below(random, reading->rows.count + 1);
    const size_t legs[2][2] = {{middle, end_of(reading)}, {reading->rows.first, middle}};
    tcb_status status = TCB_OK;
    for (size_t leg = 0; leg < 2; leg++) {
        tcb_cursor_seek(cursor, legs[leg][0]);
        for (size_t row = legs[leg][0]; status == TCB_OK && row < legs[leg][1];)
            status = step(reading, cursor, &row, legs[leg][1], error);
    }
    tcb_run run;
    tcb_cursor_seek(cursor, SIZE_MAX);
    promise(reading,
            tcb_cursor_next(cursor, &run.value, NULL) == TCB_END &&
                tcb_cursor_next_run(cursor, &run, NULL) == TCB_END,
            "the cursor does not end");
    tcb_cursor_close(cursor);
    return status;
}

static tcb_status by_cursor(test_reading *reading, test_random *random, tcb_error *error)
{
    return with_cursor(reading, step_by_value, random, error);
}

static tcb_status by_runs(test_reading *reading, test_random *random, tcb_error *error)
{
    return with_cursor(reading, step_by_run, random, error);
}

static void put_entry(test_reading *reading, size_t index, const tcb_view *entries, size_t code)
{
    bool present = tcb_bit(reading->presence, index);
    promise(reading, present ? code < entries->count : code == 0, "a code is out of place");
    tcb_value value = {.uuid = {{0}}};
    if (present && code < entries->count)
        value = viewed_value(entries, code);
    else if (reading->as == TCB_AS_STRING)
        value.string.data = "";
    put(reading, reading->rows.first + index, &value, present);
}

static tcb_status by_codes(test_reading *reading, test_random *random, tcb_error *error)
{
    (void)random;
    tcb_view entries;
    tcb_status status =
        in_own_type(reading) ? tcb_column_dictionary(reading->column, &entries, error) : TCB_ABSENT;
    if (status != TCB_OK)
        return status;
    int32_t *codes = test_junk(reading->rows.count * sizeof *codes);
    status = tcb_read_codes(reading->column, reading->rows.first, reading->rows.count, codes,
                            reading->presence, error);
    for (size_t i = 0; status == TCB_OK && i < reading->rows.count; i++)
        put_entry(reading, i, &entries, (size_t)codes[i]);
    free(codes);
    return status;
}

static const struct {
    const char *name;
    tcb_status (*read)(test_reading *reading, test_random *random, tcb_error *error);
} paths[READ_PATH_COUNT] = {
    [BY_RANGE] = {"range", by_range},    [BY_BATCHES] = {"batches", by_batches},
    [BY_CELL] = {"cell", by_cell},       [BY_GATHER] = {"gather", by_gather},
    [BY_VIEW] = {"view", by_view},       [BY_BORROWING] = {"borrowing", by_borrowing},
    [BY_CURSOR] = {"cursor", by_cursor}, [BY_RUNS] = {"runs", by_runs},
    [BY_CODES] = {"codes", by_codes},
};

const char *test_path_name(test_access_path path)
{
    return paths[path].name;
}

tcb_status test_read(test_reading *reading, test_access_path path, test_random *random,
                     tcb_error *error)
{
    return paths[path].read(reading, random, error);
}

static tcb_status read_tail(const tcb_column *column, test_access_path path, size_t most,
                            test_random *random, tcb_error *error)
{
    size_t length;
    TCB_TRY(tcb_column_length(column, &length, error));
    size_t count = TCB_MIN(length, most);
    test_reading reading =
        test_reading_start(column, test_own_ctype(column), (tcb_range){length - count, count});
    tcb_status status = test_read(&reading, path, random, error);
    test_reading_free(&reading);
    return status;
}

tcb_status test_read_all(const tcb_column *column, test_access_path path, size_t most,
                         test_random *random, tcb_error *error)
{
    tcb_status rows = read_tail(column, path, most, random, error);
    if (rows < 0 || !tcb_column_elements(column))
        return rows;
    tcb_status elements = read_tail(tcb_column_elements(column), path, most, random, error);
    return elements == TCB_OK ? rows : elements;
}
