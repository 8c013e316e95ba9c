#include "writer/part_files.h"

#include <inttypes.h>
#include <stdio.h>

#include "kernels/kernels.h"
#include "os/path.h"
#include "os/replace.h"
#include "table/list.h"

enum { ID_DIGITS = 16, LONGEST_ENDING = 40 };

static tcb_listed_part *listed_parts(const tcb_part_files *files, size_t *count)
{
    *count = files->listed.size / sizeof(tcb_listed_part);
    return (tcb_listed_part *)(void *)files->listed.data;
}

/* Paths and names live as long as `files`. */
static tcb_status path_beside(tcb_part_files *files, const char *name, const char **path,
                              tcb_error *error)
{
    tcb_buffer found = {.heap = files->arena.heap};
    char *copy;
    tcb_status status = tcb_os_path_beside(files->path, name, &found, error);
    if (status >= 0)
        status = tcb_arena_allocate(&files->arena, found.size, &copy, error);
    if (status >= 0)
        *path = memcpy(copy, found.data, found.size);
    tcb_buffer_release(&found);
    return status;
}

static tcb_status name_with(tcb_part_files *files, const char *ending, const char **name,
                            tcb_error *error)
{
    size_t size = strlen(files->name) + strlen(ending) + 1;
    char *text;
    TCB_TRY(tcb_arena_allocate(&files->arena, size, &text, error));
    (void)snprintf(text, size, "%s%s", files->name, ending);
    *name = text;
    return TCB_OK;
}

static tcb_status pending_path(tcb_part_files *files, size_t number, const char **path,
                               tcb_error *error)
{
    char ending[LONGEST_ENDING];
    (void)snprintf(ending, sizeof ending, ".%zu.pending", number);
    TCB_TRY(name_with(files, ending, path, error));
    return path_beside(files, *path, path, error);
}

static bool file_exists(const char *path)
{
    tcb_path_kind kind;
    tcb_file_identity identity;
    return tcb_os_identify(path, &kind, &identity, NULL) == TCB_OK;
}

/* Downward, so that a kill here leaves no gap in the numbers. */
static void remove_pending_parts(tcb_part_files *files)
{
    const char *path;
    size_t count = 0;
    while (pending_path(files, count, &path, NULL) == TCB_OK && file_exists(path))
        count++;
    while (count-- && pending_path(files, count, &path, NULL) == TCB_OK)
        if (tcb_os_remove(path, NULL) < 0)
            return;
}

tcb_options tcb_reading_options(const tcb_writer_options *options)
{
    return (tcb_options){.allocator = options->allocator,
                         .crypto = options->crypto,
                         .encryption_key = options->encryption_key,
                         .mac_key = options->mac_key};
}

/* Leaves `list` empty unless a list that can be read is at `path`. */
static tcb_status read_list(tcb_part_files *files, const char *path, tcb_part_list *list)
{
    tcb_options reading = tcb_reading_options(files->options);
    reading.mac_key = NULL;
    tcb_status status = tcb_may_be_part_list(path)
                            ? tcb_open_list(path, &reading, &files->arena, list, NULL)
                            : TCB_ABSENT;
    if (status != TCB_OK)
        *list = (tcb_part_list){0};
    return status;
}

tcb_status tcb_part_files_open(tcb_part_files *files, const tcb_writer_options *options,
                               const char *path, tcb_heap *heap, tcb_error *error)
{
    *files =
        (tcb_part_files){.options = options, .path = path, .listed.heap = heap, .arena.heap = heap};
    const char *folder, *target;
    tcb_path_kind kind;
    tcb_file_identity identity;
    if (tcb_os_identify(path, &kind, &identity, NULL) == TCB_OK && kind != TCB_PATH_FILE)
        return TCB_FAIL(error, TCB_ERR_IO, "a table in parts can only replace a regular file");
    TCB_TRY(path_beside(files, ".", &folder, error));
    TCB_TRY(path_beside(files, NULL, &target, error));
    files->name = target + strlen(folder) - 1;
    files->locked = tcb_os_lock_folder(folder, &files->lock);
    remove_pending_parts(files);
    TCB_TRY(name_with(files, ".strays.pending", &files->marker, error));
    TCB_TRY(path_beside(files, files->marker, &files->marker, error));
    files->has_strays = file_exists(files->marker);

    /* Whatever is there may be replaced, so failing to read it is no error. */
    files->old_is_hidden = read_list(files, path, &files->old) == TCB_ERR_KEY;
    return TCB_OK;
}

void tcb_part_files_close(tcb_part_files *files)
{
    if (files->name)
        remove_pending_parts(files);
    if (files->locked)
        tcb_os_unlock_folder(files->lock);
    tcb_buffer_release(&files->listed);
    tcb_arena_release(&files->arena);
}

tcb_status tcb_keep_old_parts(tcb_part_files *files, tcb_error *error)
{
    files->kept = files->old.count;
    return tcb_buffer_append(&files->listed, files->old.parts,
                             files->old.count * sizeof *files->old.parts, error);
}

/* The keys are mixed in, so that a name tells nothing about sealed contents, and the same rows
 * under another key are another file. */
static tcb_status name_part(tcb_part_files *files, uint64_t id, const char **name, tcb_error *error)
{
    static const uint8_t label[] = "tcbmap part";
    const tcb_writer_options *options = files->options;
    const uint8_t *const keys[] = {options->encryption_key, options->mac_key};
    for (size_t i = 0; i < TCB_COUNT_OF(keys); i++) {
        uint8_t which = (uint8_t)i;
        const tcb_bytes message[] = {
            {label, sizeof label}, {&which, 1}, {(uint8_t *)&id, sizeof id}};
        uint8_t digest[TCB_DIGEST_SIZE];
        if (!keys[i])
            continue;
        if (!options->crypto->hmac_sha256(keys[i], message, TCB_COUNT_OF(message), digest))
            return TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not compute a MAC");
        id = tcb_load_u64(digest);
    }
    char ending[LONGEST_ENDING];
    (void)snprintf(ending, sizeof ending, ".%0*" PRIx64 TCB_PART_ENDING, ID_DIGITS, id);
    return name_with(files, ending, name, error);
}

/* Gives the path at which the part is to wait. */
static tcb_status list_part(tcb_part_files *files, tcb_listed_part part, uint64_t id,
                            size_t columns, const char **pending, tcb_error *error)
{
    size_t count;
    tcb_bounds *bounds;
    listed_parts(files, &count);
    TCB_TRY(pending_path(files, count - files->kept, pending, error));
    TCB_TRY(name_part(files, id, &part.file, error));
    TCB_TRY(tcb_arena_allocate(&files->arena, columns * sizeof *bounds, &bounds, error));
    part.bounds = memcpy(bounds, part.bounds, columns * sizeof *bounds);
    return tcb_buffer_append(&files->listed, &part, sizeof part, error);
}

static tcb_status fill_with_source(void *source, tcb_file file, tcb_error *error)
{
    const tcb_source *bytes = source;
    return tcb_file_write(file, bytes->data, bytes->size, error);
}

static tcb_status place_old_table(tcb_part_files *files, tcb_listed_part part, size_t columns,
                                  tcb_source *table, tcb_error *error)
{
    const char *pending;
    uint64_t id =
        part.content_id ? part.content_id : tcb_kernels()->checksum(table->data, table->size);
    TCB_TRY(list_part(files, part, id, columns, &pending, error));
    /* Some file systems have no hard links. */
    if (tcb_os_link(files->path, pending, NULL) == TCB_OK)
        return TCB_OK;
    return tcb_replace_file_like(pending, files->path, fill_with_source, table, error);
}

tcb_status tcb_adopt_old_table(tcb_part_files *files, tcb_listed_part part, size_t columns,
                               tcb_error *error)
{
    tcb_source table;
    TCB_TRY(tcb_source_open(&table, files->path, TCB_MODE_MAP, NULL, files->arena.heap, error));
    tcb_status status = place_old_table(files, part, columns, &table, error);
    tcb_source_close(&table, files->arena.heap);
    return status;
}

tcb_status tcb_add_new_part(tcb_part_files *files, const tcb_image *image, tcb_listed_part part,
                            size_t columns, tcb_error *error)
{
    const char *pending;
    TCB_TRY(list_part(files, part, image->content_id, columns, &pending, error));
    return tcb_image_replace(image, pending, files->path, error);
}

static bool lists_file(const tcb_listed_part *parts, size_t count, const char *name)
{
    while (count--)
        if (strcmp(parts[count].file, name) == 0)
            return true;
    return false;
}

static bool is_named_as_part(const tcb_part_files *files, const char *name)
{
    size_t size = strlen(files->name);
    return strncmp(name, files->name, size) == 0 && name[size] == '.' &&
           strspn(name + size + 1, "0123456789abcdef") == ID_DIGITS &&
           strcmp(name + size + 1 + ID_DIGITS, TCB_PART_ENDING) == 0;
}

/* A copy of the list, such as a backup, names the same parts, which then count as listed. A
 * tcb_folder_visitor. */
static tcb_status keep_shared_parts(void *context, const char *name, tcb_error *error)
{
    tcb_part_files *files = context;
    if (is_named_as_part(files, name) || strcmp(name, files->name) == 0)
        return TCB_OK;
    const char *path;
    TCB_TRY(path_beside(files, name, &path, error));
    tcb_part_list other;
    tcb_status status = read_list(files, path, &other);
    files->other_is_hidden |= status < 0;
    for (size_t i = 0; i < other.count && status == TCB_OK; i++)
        if (is_named_as_part(files, other.parts[i].file))
            status = tcb_buffer_append(&files->listed, &other.parts[i], sizeof *other.parts, error);
    return status == TCB_ERR_MEMORY ? status : TCB_OK;
}

/* Parts that are named after another list are that one's to remove. A tcb_folder_visitor. */
static tcb_status remove_if_unlisted(void *context, const char *name, tcb_error *error)
{
    tcb_part_files *files = context;
    size_t count;
    const tcb_listed_part *parts = listed_parts(files, &count);
    if (!is_named_as_part(files, name) || lists_file(parts, count, name))
        return TCB_OK;
    const char *path;
    TCB_TRY(path_beside(files, name, &path, error));
    return tcb_os_remove(path, error);
}

static tcb_status remove_unlisted_parts(tcb_part_files *files)
{
    if (!files->old_is_hidden && !files->has_strays && files->kept == files->old.count)
        return TCB_OK;
    const char *folder;
    TCB_TRY(path_beside(files, ".", &folder, NULL));
    TCB_TRY(tcb_os_list_folder(folder, keep_shared_parts, files, NULL));
    /* What looks like a stray may belong to a renamed list that cannot be read. */
    if (files->old_is_hidden || (files->has_strays && !files->other_is_hidden))
        return tcb_os_list_folder(folder, remove_if_unlisted, files, NULL);
    tcb_status worst = TCB_OK;
    for (size_t i = files->kept; i < files->old.count; i++) {
        tcb_status status = remove_if_unlisted(files, files->old.parts[i].file, NULL);
        worst = TCB_MIN(worst, status);
    }
    return worst;
}

static tcb_status place_marker(const tcb_part_files *files, tcb_error *error)
{
    return tcb_replace_file_like(files->marker, files->path, fill_with_source, &(tcb_source){0},
                                 error);
}

/* Once the new table is in place, a part that cannot be removed is left to the next writer. */
static tcb_status end_commit(tcb_part_files *files, tcb_status status)
{
    if (status == TCB_OK)
        files->has_strays = remove_unlisted_parts(files) < 0;
    if (!files->has_strays)
        files->has_strays = tcb_os_remove(files->marker, NULL) < 0;
    return status;
}

/* Gives the pending parts their final names. The last goes first, so that those which a kill leaves
 * are still numbered from 0. */
static tcb_status name_pending_parts(tcb_part_files *files, const char **created, tcb_error *error)
{
    size_t count;
    const tcb_listed_part *parts = listed_parts(files, &count);
    while (count-- > files->kept) {
        const char *pending, *path;
        TCB_TRY(pending_path(files, count - files->kept, &pending, error));
        TCB_TRY(path_beside(files, parts[count].file, &path, error));
        bool is_new = !file_exists(path);
        /* A file of that name has the same contents, and Windows keeps it while it is open. */
        tcb_status status = tcb_os_rename(pending, path, error);
        if (is_new)
            TCB_TRY(status);
        created[count] = is_new ? path : NULL;
    }
    return TCB_OK;
}

static tcb_status replace_list(tcb_part_files *files, const tcb_part_list *list, tcb_buffer *block,
                               const char **created, tcb_error *error)
{
    tcb_writer_options options = *files->options;
    options.bare = false;
    TCB_TRY(tcb_part_list_write(block, list, error));
    if (block->size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the list of parts is over the limit of 2 GiB");
    TCB_TRY(place_marker(files, error));
    TCB_TRY(name_pending_parts(files, created, error));
    tcb_output_block listing = tcb_extension_block(TCB_TAG_PARTS, block->data, block->size, 0);
    return tcb_assemble_file(&(tcb_assembly){&options, 0, &listing, 1}, files->path, block->heap,
                             error);
}

tcb_status tcb_commit_parts(tcb_part_files *files, size_t columns, tcb_error *error)
{
    tcb_part_list list = {.column_count = columns};
    list.parts = listed_parts(files, &list.count);
    const char **created; /* the path of each part that was not there before */
    TCB_TRY(
        tcb_arena_allocate_zeroed(&files->arena, list.count * sizeof *created, &created, error));
    tcb_buffer block = {.heap = files->arena.heap};
    tcb_status status = replace_list(files, &list, &block, created, error);
    tcb_buffer_release(&block);
    for (size_t i = 0; i < list.count && status < 0; i++)
        files->has_strays |= created[i] && tcb_os_remove(created[i], NULL) < 0;
    return end_commit(files, status);
}

tcb_status tcb_commit_table(tcb_part_files *files, const tcb_image *image, tcb_error *error)
{
    if (files->old.count || files->old_is_hidden)
        TCB_TRY(place_marker(files, error));
    return end_commit(files, tcb_image_replace(image, files->path, files->path, error));
}
