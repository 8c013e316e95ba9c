#include "os/replace.h"

typedef struct piece_list {
    const tcb_bytes *pieces;
    size_t count;
} piece_list;

static tcb_status write_piece_list(void *context, tcb_file file, tcb_error *error)
{
    const piece_list *list = context;
    for (size_t i = 0; i < list->count; i++)
        TCB_TRY(tcb_file_write(file, list->pieces[i].data, list->pieces[i].size, error));
    return TCB_OK;
}

tcb_status tcb_replace_file_with(const char *path, tcb_file_filler *fill, void *context,
                                 tcb_error *error)
{
    return tcb_replace_file_like(path, path, fill, context, error);
}

tcb_status tcb_replace_file(const char *path, const tcb_bytes *pieces, size_t count,
                            tcb_error *error)
{
    return tcb_replace_file_with(path, write_piece_list, &(piece_list){pieces, count}, error);
}
