/* The files of a table's parts, and replacing one set of them by another.
 *
 * A part is named after its list and its contents, as OUT.0123456789abcdef.part, so writing a new
 * set disturbs no file of the old one, and replacing the list switches readers from one to the
 * other. Until then new parts wait as OUT.0.pending, OUT.1.pending and so on, where the next writer
 * finds what a kill has left. While parts may exist that no list names, so does the empty file
 * OUT.strays.pending, which tells the next writer to look for them.
 */
#ifndef TCB_WRITER_PART_FILES_H
#define TCB_WRITER_PART_FILES_H

#include "format/parts.h"
#include "writer/assemble.h"

typedef struct tcb_part_files {
    const tcb_writer_options *options;
    const char *path; /* of the list */
    const char *name; /* its last component, once links are followed */
    bool locked;
    tcb_file lock;

    tcb_part_list old;    /* empty unless a list is at `path` */
    bool old_is_hidden;   /* what is there is encrypted with another key, and may be a list */
    bool other_is_hidden; /* another file in the folder may be a list, and cannot be read */
    const char *marker;   /* the path of OUT.strays.pending */
    bool has_strays;      /* the marker was there already */
    tcb_buffer listed;    /* a tcb_listed_part for each part of the new set */
    size_t kept;          /* the first so many are old parts, and the others are pending */
    tcb_arena arena;
} tcb_part_files;

/* The options with which to read what `options` write. */
tcb_options tcb_reading_options(const tcb_writer_options *options);

/* Waits for other writers of parts in the folder, and reads the old list. Close it even on failure.
 */
TCB_MUST_CHECK tcb_status tcb_part_files_open(tcb_part_files *files,
                                              const tcb_writer_options *options, const char *path,
                                              tcb_heap *heap, tcb_error *error);

/* Removes the pending parts, if they were not committed. */
void tcb_part_files_close(tcb_part_files *files);

/* Each adds to the new set: the parts of the old list; the plain table at the list's path; a new
 * part. `part` lacks its file, and its bounds are copied. */
TCB_MUST_CHECK tcb_status tcb_keep_old_parts(tcb_part_files *files, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_adopt_old_table(tcb_part_files *files, tcb_listed_part part,
                                              size_t columns, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_add_new_part(tcb_part_files *files, const tcb_image *image,
                                           tcb_listed_part part, size_t columns, tcb_error *error);

/* Each replaces what is at the path, and then removes the parts that are no longer listed. */
TCB_MUST_CHECK tcb_status tcb_commit_parts(tcb_part_files *files, size_t columns, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_commit_table(tcb_part_files *files, const tcb_image *image,
                                           tcb_error *error);

#endif
