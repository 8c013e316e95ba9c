/* An import, as the files that read a producer's fields and arrays see it. */
#ifndef TCB_ARROW_IMPORT_H
#define TCB_ARROW_IMPORT_H

#include "arrow/format.h"
#include "arrow/layout.h"
#include "base/arith.h"
#include "base/buffer.h"
#include "tcbmap/arrow.h"

/* A list, its values, some structs, and an encoding or two around any of those. */
enum { TCB_MAX_LAYERS = 16 };

typedef struct tcb_import_column {
    tcb_field field;
    int32_t exported_tag; /* from the field's metadata, or 0 */
    size_t source;        /* the number of the batch's child that holds it */
    tcb_layer *layers;    /* the last has no next layer */
} tcb_import_column;

/* An item of an array. `index` counts from the start of the buffers, so it includes the offset. */
typedef struct tcb_import_place {
    const tcb_layer *layer;
    const struct ArrowArray *array;
    int64_t index;
} tcb_import_place;

/* import_type.c. Appends a tcb_import_column for the field, or one for each member if it holds
 * structs. A tag is 0 unless the field's metadata has one. */
TCB_MUST_CHECK tcb_status tcb_import_field(const struct ArrowSchema *schema, size_t source,
                                           tcb_arena *arena, tcb_buffer *columns, tcb_error *error);

/* Makes the columns like those of `model`, as tcb_arrow_import_options.like says. */
TCB_MUST_CHECK tcb_status tcb_import_conform(tcb_import_column *columns, size_t count,
                                             const tcb_table *model, tcb_error *error);

/* indexes.c. Adds each index that the schema lists, if its columns are all there. */
TCB_MUST_CHECK tcb_status tcb_import_indexes(tcb_writer *writer, const struct ArrowSchema *schema,
                                             const tcb_import_column *columns, size_t count,
                                             tcb_error *error);

/* import_value.c. Checks that an array has the buffers and children that its layers call for. */
TCB_MUST_CHECK tcb_status tcb_import_check(const tcb_layer *layer, const struct ArrowArray *array,
                                           tcb_error *error);

/* Items [first, first + count) of `array` must exist; `*place` becomes the first of them. */
TCB_MUST_CHECK tcb_status tcb_import_enter(const tcb_layer *layer, const struct ArrowArray *array,
                                           int64_t first, int64_t count, tcb_import_place *place,
                                           tcb_error *error);

/* Scalars in the form that the writer takes, which ignores the value of an absent one. `presence`
 * needs TCB_ENCODE_SLACK more bytes than its bits. */
typedef struct tcb_import_target {
    uint8_t *values;
    size_t value_size;
    uint8_t *presence;
    size_t count;
    bool nullable;
    bool truncate_times;
} tcb_import_target;

/* Adds `count` scalars to a target that has room. A failure leaves those before the bad one. */
TCB_MUST_CHECK tcb_status tcb_import_values(tcb_import_place first, size_t count,
                                            tcb_import_target *target, tcb_error *error);

/* The elements of the list at `place`, or TCB_ABSENT and a count of 0. */
TCB_MUST_CHECK tcb_status tcb_import_list(tcb_import_place place, tcb_import_place *first,
                                          int64_t *count, tcb_error *error);

#endif
