#include "shapes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"
#include "tables.h"

enum { BATCH = 4096, TEXT_ROOM = 96, LONGEST_ARRAY = 1000 };
enum { SEEDED_ROWS = 336776, SEEDED_GAME_TABLES = 179 };

/* Values on their way to the writer. */
typedef struct batch {
    tcb_value values[BATCH + LONGEST_ARRAY]; /* packed at the element's own width */
    char text[BATCH + LONGEST_ARRAY][TEXT_ROOM];
    int32_t offsets[BATCH + 1];
    uint8_t presence[BATCH / 8];
} batch;

/* Runs start at random, so that their lengths cannot be predicted. */
static uint64_t start_of_run(const shape *form, uint64_t seed, uint64_t item)
{
    if (form->run < 2)
        return item;
    uint64_t span = 2 * (uint64_t)form->run;
    uint64_t first = item / span * span;
    return item - first > random_at(~(seed + first)) % span ? first + 1 : first;
}

static int64_t number_at(const shape *form, uint64_t seed, uint64_t item)
{
    uint64_t start = start_of_run(form, seed, item);
    uint64_t bits = random_at(seed + start);
    switch (form->pattern) {
    case CONSTANT: return 2013;
    case COUNTING: return (int64_t)start + 1;
    case WANDERING: return (int64_t)(start + bits % 40);
    case CLIMBING: return (int64_t)(start * 8192 + bits % 32 * 256);
    case SKEWED: return (int64_t)((bits >> 8) % (bits % 8 ? 40 : 400)) - 10;
    case UNIFORM: return (int64_t)(bits % form->distinct);
    case MIXED_SIZE: return mixed_size_counter(bits);
    default: return (int64_t)bits;
    }
}

static tcb_string text_of(wording kind, uint64_t number, char room[TEXT_ROOM])
{
    static const char *const foreign[] = {"ピカチュウの冒険", "Größenänderung", "전설의 검",
                                          "Привет, мир"};
    int size = 0;
    if (kind == SHORT_TEXT)
        size = snprintf(room, TEXT_ROOM, "N%" PRIX64, number);
    else if (kind == PATH_TEXT)
        size = snprintf(room, TEXT_ROOM, "art/unit_%" PRIu64 "/idle.png", number);
    else if (kind == FOREIGN_TEXT)
        size = snprintf(room, TEXT_ROOM, "%s %" PRIu64, foreign[number % 4], number % 100000000);
    else
        size =
            snprintf(room, TEXT_ROOM, "%016" PRIx64 "%.*s", number, (int)(number % 32) + 40,
                     " the quick brown fox jumps over the lazy dog, and then does it once again");
    return (tcb_string){room, (size_t)size};
}

static void make_value(const shape *form, int64_t number, batch *out, size_t at)
{
    void *values = out->values;
    double real = form->pattern == ANY ? (double)number * 0x1p-50 : (double)number;
    uint64_t halves[2] = {(uint64_t)number, random_at((uint64_t)number)};
    switch (form->element) {
    case TCB_BOOL: ((bool *)values)[at] = number & 1; break;
    case TCB_BIGINT: ((int64_t *)values)[at] = number; break;
    case TCB_FLOAT: ((float *)values)[at] = (float)real; break;
    case TCB_DOUBLE: ((double *)values)[at] = real; break;
    case TCB_STRING:
        ((tcb_string *)values)[at] = text_of(form->wording, (uint64_t)number, out->text[at]);
        break;
    case TCB_UUID: memcpy((tcb_uuid *)values + at, halves, sizeof halves); break;
    default: ((int32_t *)values)[at] = (int32_t)number; break;
    }
}

static size_t length_at(lengths kind, uint64_t bits)
{
    if (kind == UNEVEN_ARRAYS)
        return bits % 256 ? (bits >> 8) % 2 : (bits >> 8) % LONGEST_ARRAY;
    return kind == EVEN_ARRAYS ? bits % 4 : 1;
}

void append_shape(tcb_writer *writer, size_t index, const shape *form, size_t rows)
{
    tcb_type type = {.element = form->element, .nullable = form->absent, .array = form->lengths};
    must(tcb_writer_add_column(writer, &(tcb_field){.type = type}, &failure));
    tcb_ctype as = tcb_element_ctype(form->element);
    batch *out = allocate(1, sizeof *out);
    uint64_t seed = (uint64_t)index << 40;
    for (size_t row = 0, item = 0; row < rows;) {
        size_t count = 0;
        size_t items = 0;
        memset(out->presence, 0, sizeof out->presence);
        for (; row < rows && count < BATCH && items < BATCH; row++, count++) {
            uint64_t bits = random_at(random_at(seed + row));
            out->presence[count / 8] |=
                (uint8_t)(((bits >> 32) % 100 >= form->absent) << count % 8);
            for (size_t left = length_at(form->lengths, bits); left; left--)
                make_value(form, number_at(form, seed, item++), out, items++);
            out->offsets[count + 1] = (int32_t)items;
        }
        const uint8_t *presence = type.nullable ? out->presence : NULL;
        must(type.array ? tcb_append_arrays(writer, index, as, out->offsets, count, presence,
                                            out->values, NULL, &failure)
                        : tcb_append(writer, index, as, out->values, count, presence, &failure));
    }
    free(out);
}

void write_with_schema(const char *path, const shape *shapes, size_t count, size_t rows)
{
    FILE *schema = fopen(schema_beside(path), "w");
    if (!schema)
        die("cannot create the schema of %s", path);
    tcb_writer *writer = open_writer(&as_exporter);
    for (size_t i = 0; i < count; i++) {
        append_shape(writer, i, &shapes[i], rows);
        tcb_type type = {.element = shapes[i].element, .nullable = shapes[i].absent};
        (void)fprintf(schema, "%s %s\n", shapes[i].name, tcb_type_name(type).text);
    }
    finish_writer(writer, path);
    if (fclose(schema) != 0)
        die("cannot write the schema of %s", path);
}

void write_seeded_table(const char *path)
{
    static const shape columns[] = {
        {"year", TCB_INT, .pattern = CONSTANT},
        {"month", TCB_INT, UNIFORM, .distinct = 12, .run = 28000},
        {"day", TCB_INT, UNIFORM, .distinct = 31, .run = 900},
        {"dep_time", TCB_INT, WANDERING, .absent = 2},
        {"sched_dep_time", TCB_INT, .pattern = WANDERING},
        {"dep_delay", TCB_INT, SKEWED, .absent = 2},
        {"arr_time", TCB_INT, UNIFORM, .distinct = 2400, .absent = 3},
        {"sched_arr_time", TCB_INT, UNIFORM, .distinct = 2400},
        {"arr_delay", TCB_INT, SKEWED, .absent = 3},
        {"carrier", TCB_STRING, UNIFORM, .distinct = 16},
        {"flight", TCB_INT, UNIFORM, .distinct = 8500},
        {"tailnum", TCB_STRING, UNIFORM, .distinct = 4000, .absent = 1},
        {"origin", TCB_STRING, UNIFORM, .distinct = 3},
        {"dest", TCB_STRING, UNIFORM, .distinct = 105},
        {"air_time", TCB_INT, UNIFORM, .distinct = 700, .absent = 3},
        {"distance", TCB_INT, UNIFORM, .distinct = 5000},
        {"hour", TCB_INT, UNIFORM, .distinct = 24},
        {"minute", TCB_INT, UNIFORM, .distinct = 60},
        {"time_hour", TCB_STRING, UNIFORM, .distinct = 7000, .run = 3, .wording = PATH_TEXT}};
    write_with_schema(path, columns, COUNT_OF(columns), SEEDED_ROWS);
}

void write_seeded_game(const char *folder)
{
    static const shape columns[] = {
        {"id", TCB_INT, .pattern = COUNTING},
        {"group_id", TCB_INT, UNIFORM, .distinct = 1000, .run = 10},
        {"name", TCB_STRING, UNIFORM, .distinct = 2000, .wording = FOREIGN_TEXT},
        {"level", TCB_INT, SKEWED, .absent = 30},
        {"is_default", TCB_BOOL, .pattern = ANY},
        {"icon", TCB_STRING, UNIFORM, .distinct = 500, .wording = PATH_TEXT}};
    make_folder(folder);
    for (size_t i = 0; i < SEEDED_GAME_TABLES; i++) {
        /* Most of a game's tables are small, and a few are not. */
        size_t rows = i % 22 ? random_at(i) % ((size_t)4 << i % 11) : 50000;
        write_with_schema(text("%s/table%03zu.tcb", folder, i), columns, 2 + i % 5, rows);
    }
}
