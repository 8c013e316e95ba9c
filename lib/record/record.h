/* A struct's members, bound to the columns of one table. */
#ifndef TCB_RECORD_RECORD_H
#define TCB_RECORD_RECORD_H

#include "tcbmap/record.h"

typedef struct tcb_bound_member {
    const tcb_column *column; /* NULL if the table lacks it */
    bool is_cell;      /* a scalar with a column, at an offset that is aligned for its type */
    size_t width;      /* of one value or element */
    tcb_member member; /* without its name, which is the caller's */
} tcb_bound_member;

struct tcb_binding {
    tcb_table *table;
    size_t rows;
    size_t struct_size;
    size_t alignment; /* that a struct's address needs for its cells to be aligned */
    size_t count;
    tcb_bound_member members[];
};

#endif
