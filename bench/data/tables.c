#include "tables.h"

#include <inttypes.h>
#include <stdio.h>

#include "harness/settings.h"
#include "shapes.h"

const tcb_writer_options as_exporter = {.layout = TCB_LAYOUT_SMALL, .bare = true};

tcb_writer *open_writer(const tcb_writer_options *options)
{
    tcb_writer *writer = NULL;
    must(tcb_writer_open(options, &writer, &failure));
    return writer;
}

void finish_writer(tcb_writer *writer, const char *path)
{
    must(tcb_writer_finish(writer, path, &failure));
    tcb_writer_close(writer);
}

/* Members go widest first and flags last, as in the full parse's structs. */
row_struct row_struct_of(const tcb_table *table)
{
    row_struct layout = {.count = tcb_column_count(table)};
    layout.members = allocate(layout.count, sizeof *layout.members);
    for (size_t width = sizeof(tcb_uuid); width; width /= 2) {
        for (size_t i = 0; i < layout.count; i++) {
            const tcb_column *column = tcb_column_at(table, i);
            if (tcb_ctype_size(own_ctype(column)) != width)
                continue;
            layout.members[i] = (tcb_member){.tag = tcb_column_tag(column),
                                             .as = own_ctype(column),
                                             .value = {layout.size, width}};
            layout.size += width;
        }
    }
    for (size_t i = 0; i < layout.count; i++)
        if (tcb_column_type(tcb_column_at(table, i)).nullable)
            layout.members[i].presence = (tcb_place){layout.size++, sizeof(bool)};
    layout.size = (layout.size + 7) / 8 * 8;
    return layout;
}

static const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *stem_of(const char *path)
{
    const char *name = file_name_of(path);
    const char *dot = strrchr(name, '.');
    return dot ? text("%.*s", (int)(dot - name), name) : name;
}

const char *schema_beside(const char *path)
{
    return text("%.*s%s.schema", (int)(file_name_of(path) - path), path, stem_of(path));
}

tcb_table *open_named(const char *path)
{
    tcb_schema *schema = NULL;
    const char *schema_path = schema_beside(path);
    if (file_exists(schema_path))
        must(tcb_schema_load(schema_path, NULL, &schema, &failure));
    tcb_table *table = NULL;
    must(tcb_open(path, &(tcb_options){.schema = schema}, &table, &failure));
    tcb_schema_free(schema);
    return table;
}

void rewrite_table(const char *from, const char *to, const tcb_writer_options *options)
{
    tcb_table *table = open_named(from);
    tcb_writer *writer = open_writer(options);
    must(tcb_writer_add_table(writer, table, &failure));
    tcb_close(table);
    finish_writer(writer, to);
}

/* The key is in the name of an empty file, which is made last so that an interrupted run leaves
 * nothing that looks finished. */
const char *prepared(const char *name, uint64_t key, void (*make)(const char *path, const void *),
                     const void *context)
{
    const char *path = text("%s/%s", settings.work, name);
    const char *stamp = text("%s.key-%016" PRIx64, path, key);
    if (file_exists(stamp) && file_exists(path))
        return path;
    size_t count = 0;
    const char *const *stale = list_files(settings.work, text("%s.key-*", name), &count);
    for (size_t i = 0; i < count; i++)
        remove_files(stale[i]);
    remove_files(path);
    (void)fprintf(stderr, "preparing %s\n", name);
    make(path, context);
    FILE *file = fopen(stamp, "w");
    if (!file || fclose(file) != 0)
        die("cannot create %s", stamp);
    return path;
}

static void make_seeded_table(const char *path, const void *context)
{
    (void)context;
    write_seeded_table(path);
}

static void make_seeded_game(const char *path, const void *context)
{
    (void)context;
    write_seeded_game(path);
}

const char *source_table(void)
{
    const char *flights = text("%s/data/flights.tcb", settings.shared);
    if (settings.data || file_exists(flights))
        return settings.data ? settings.data : flights;
    return prepared("seeded.tcb", writer_key, make_seeded_table, NULL);
}

const char *game_folder(void)
{
    const char *game = text("%s/data/game", settings.shared);
    return file_exists(game) ? game : prepared("seeded-game", writer_key, make_seeded_game, NULL);
}

/* Higher is fitter. */
static unsigned fitness(const tcb_column *column, role wanted)
{
    static const char *const names[ROLE_COUNT] = {"dep_delay", "distance", "tailnum"};
    tcb_type type = tcb_column_type(column);
    if (type.array || type.element >= TCB_UUID)
        return 0;
    if ((type.element == TCB_STRING) != (wanted == TEXT))
        return 1;
    if (strcmp(tcb_column_name(column), names[wanted]) == 0)
        return 4;
    return wanted == TEXT || type.nullable == (wanted == NULLABLE_NUMBER) ? 3 : 2;
}

size_t column_for(const tcb_table *table, role wanted)
{
    size_t best = 0;
    uint64_t best_score = 0;
    for (size_t i = 0; i < tcb_column_count(table); i++) {
        const tcb_column *column = tcb_column_at(table, i);
        uint64_t score = (uint64_t)fitness(column, wanted) << 32 | tcb_column_extent(column).count;
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}
