#include "exporter/manifest.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/reading.h"
#include "cli/secrets.h"
#include "exporter/json_file.h"

#define MANIFEST_NAME "manifest-binary.json"
enum { MOST_MANIFEST_BYTES = 64 << 20 };

typedef struct manifest {
    const char *path;
    const char *folder;
    const tcb_catalog *tables;
    bool *listed; /* for each table, and one more for the items that are none */
} manifest;

char *find_manifest(const char *folder)
{
    char *path = path_join(folder, MANIFEST_NAME);
    struct stat facts;
    if (lstat(path, &facts) == 0)
        return path;
    free(path);
    return NULL;
}

static bool check_hash(const char *path, size_t size, const char *listed)
{
    output bytes = {0};
    char actual[TCB_MD5_TEXT_SIZE];
    bool ok = read_file(path, size, &bytes) &&
              digest_md5((tcb_string){bytes.data, bytes.size}, path, actual) &&
              (strcasecmp(actual, listed) == 0 ||
               FAIL(path, "its MD5 hash is %s, and " MANIFEST_NAME " has %s", actual, listed));
    free(bytes.data);
    return ok;
}

static bool check_file(const char *path, int64_t size, const char *hash)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL(path, MANIFEST_NAME " lists it, but it cannot be opened: %s", strerror(errno));
    if (!S_ISREG(facts.st_mode) || (uint64_t)facts.st_size > PTRDIFF_MAX)
        return FAIL(path, MANIFEST_NAME " lists it, but it is not a file that can be read whole");
    if (facts.st_size != size)
        return FAIL(path, "its size is %lld bytes, and " MANIFEST_NAME " has %lld",
                    (long long)facts.st_size, (long long)size);
    return check_hash(path, (size_t)size, hash);
}

static bool leaves_folder(const char *name)
{
    return *name == '/' || strncmp(name, "../", 3) == 0 || strstr(name, "/../") ||
           strstr(name, "..\\");
}

static bool check_listed_file(const manifest *list, size_t number, const char *name, int64_t size,
                              const char *hash)
{
    if (leaves_folder(name))
        return FAIL(list->path, "item %zu lies outside the folder: %s", number, name);

    char *stem = path_stem(name);
    size_t table =
        strchr(name, '/') ? tcb_catalog_count(list->tables) : member_index(list->tables, stem);
    free(stem);
    list->listed[table] = true;
    char *path = path_join(list->folder, name);
    /* An engine's asset pipeline may have changed the extension, as to .bytes. */
    if (table < tcb_catalog_count(list->tables) && access(path, F_OK) != 0) {
        free(path);
        path = member_label(list->folder, list->tables, table);
    }
    bool ok = check_file(path, size, hash);
    free(path);
    return ok;
}

static bool check_item(const manifest *list, const json_node *item, size_t number)
{
    char *name = string_member(item, "Name"), *hash = string_member(item, "Hash");
    int64_t size;
    bool ok = name && hash && integer_member(item, "Size", &size)
                  ? check_listed_file(list, number, name, size, hash)
                  : FAIL(list->path, "item %zu needs a Name, a Size and a Hash", number);
    free(name);
    free(hash);
    return ok;
}

static bool check_items(manifest list, const json_node *items)
{
    if (!items || items->kind != NODE_ARRAY)
        return FAIL(list.path, "there is no list of \"Items\"");
    size_t table_count = tcb_catalog_count(list.tables);
    list.listed = allocate(table_count + 1, sizeof(bool));
    bool ok = true;
    const json_node *item = items + 1;
    for (size_t i = 0; i < items->length; i++, item = node_after(item))
        ok &= check_item(&list, item, i + 1);
    for (size_t i = 0; i < table_count; i++)
        if (!list.listed[i])
            report(list.path, "note: %s is not listed", tcb_catalog_file(list.tables, i));
    free(list.listed);
    return ok;
}

bool check_manifest(const char *path, const char *folder, const tcb_catalog *tables)
{
    output text = {0};
    json_tree tree = {0};
    const json_node *root = NULL;
    if (!is_regular_file(path))
        report(path, "this is not a file");
    else if (read_file(path, MOST_MANIFEST_BYTES, &text))
        root = parse_json_file(path, output_text(&text), &tree);
    bool ok =
        root && check_items((manifest){path, folder, tables, NULL}, json_member(root, "Items"));
    free_json_tree(&tree);
    free(text.data);
    return ok;
}
