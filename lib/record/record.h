/* A struct's members, bound to the columns of one table. */
#ifndef TCB_RECORD_RECORD_H
#define TCB_RECORD_RECORD_H

#include "tcbmap/record.h"

typedef struct tcb_bound_member {
    tcb_member member;        /* without its name, which is the caller's */
    const tcb_column *column; /* NULL if the table lacks it */
    size_t width;             /* of one value or element */
} tcb_bound_member;

struct tcb_binding {
    tcb_table *table;
    size_t struct_size;
    size_t count;
    tcb_bound_member members[];
};

#endif
