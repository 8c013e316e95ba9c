/* A column's handle. Opening makes one for each data column, and one more for an array's elements.
 * lib/column fills in the lazy members, and column/column.h draws their states. */
#ifndef TCB_TABLE_HANDLE_H
#define TCB_TABLE_HANDLE_H

#include "codec/decoder.h"
#include "table/table.h"

/* What a view can need decoded: the values in each C type that an element reads as, the bitmap, and
 * a dictionary's entries. */
typedef enum tcb_kept {
    TCB_KEPT_OWN,
    TCB_KEPT_I64,
    TCB_KEPT_F64,
    TCB_KEPT_BITMAP,
    TCB_KEPT_ENTRIES,
    TCB_KEPT_COUNT
} tcb_kept;

typedef struct tcb_kept_parts {
    const uint8_t *_Atomic bytes[TCB_KEPT_COUNT];
    tcb_arena arena;
    tcb_lock lock;
} tcb_kept_parts;

/* Opening a game's tables makes hundreds of these, and its page faults grow with their size. */
struct tcb_column {
    tcb_direct_cells cells;     /* first, where the public headers look for it */
    const uint8_t *first_loads; /* a row's first load is at bit row * first_load_bits of this */
    uint32_t first_load_bits;
    tcb_ctype ctype;
    atomic_bool cells_are_claimed; /* by the thread that describes them */
    atomic_bool cells_are_described;

    /* Each is published once its step of opening the decoder is done. */
    tcb_bitmap *_Atomic presence;
    tcb_values *_Atomic values;                /* NULL for an array, whose elements have them */
    const struct tcb_index *_Atomic key_index; /* on this column alone, once used */
    tcb_type type;

    tcb_table *table;
    const tcb_slot *slot;
    tcb_column *owner; /* the array column of these elements, or the column itself */
    tcb_column *elements;
    const char *name; /* NULL if it has none */
    char default_name[sizeof "c2147483647"];
    tcb_root_column root;

    /* An array and its elements share these three, and keep them in the `owner` handle. */
    tcb_decoder *decoder;
    tcb_arena arena;
    tcb_lock lock;

    tcb_kept_parts *kept; /* allocated with the decoder */
};

/* A column's lazy members change behind const handles. */
static inline tcb_column *tcb_column_mutable(const tcb_column *column)
{
    return (tcb_column *)column;
}

/* Passes a status on, with the column named in its message. */
TCB_INLINE tcb_status tcb_blame(const tcb_column *column, tcb_status status, tcb_error *error)
{
    if (TCB_UNLIKELY(status < 0))
        tcb_error_blame(error, column->slot->descriptor.tag, column->owner->name);
    return status;
}

/* The last step of opening: a column of bytes, which is stored as int[], becomes one of strings. */
void tcb_declare_columns(tcb_table *table);

void tcb_release_columns(tcb_table *table);

#endif
