/* An Arrow field as the importer sees it: a short chain of layers, such as list, dictionary and
 * utf8, each of which points into the next. */
#ifndef TCB_ARROW_IMPORT_H
#define TCB_ARROW_IMPORT_H

#include "arrow/layout.h"
#include "base/arith.h"
#include "base/error.h"
#include "tcbmap/arrow.h"

typedef enum tcb_layer_kind {
    TCB_LAYER_NULL,
    TCB_LAYER_BITS,
    TCB_LAYER_INTEGER, /* times too */
    TCB_LAYER_HALF,
    TCB_LAYER_PLAIN, /* already the element's own C type */
    TCB_LAYER_UUID,
    TCB_LAYER_UTF8,
    TCB_LAYER_VIEWS,
    /* The rest have a next layer. */
    TCB_LAYER_DICTIONARY,
    TCB_LAYER_RUNS,
    TCB_LAYER_LIST,
    TCB_LAYER_LIST_VIEW,
    TCB_LAYER_FIXED_LIST
} tcb_layer_kind;

/* Stands in `ticks_per_unit` for a hundredth of a tick. */
enum { TCB_NANOSECOND_UNIT = -1 };

typedef struct tcb_layer {
    tcb_layer_kind kind;
    uint32_t width; /* bytes in a value, offset, index or run end; elements in a fixed list */
    tcb_element element;
    bool is_unsigned;
    tcb_logical logical;
    int64_t ticks_per_unit; /* 0 unless the integers are times in another unit than ticks */
} tcb_layer;

/* A list, its values, and an encoding or two around either. */
enum { TCB_MAX_LAYERS = 6 };

typedef struct tcb_import_column {
    tcb_field field;
    tcb_layer layers[TCB_MAX_LAYERS];
} tcb_import_column;

/* An item of an array. `index` counts from the start of the buffers, so it includes the offset. */
typedef struct tcb_import_place {
    const tcb_layer *layer;
    const struct ArrowArray *array;
    int64_t index;
} tcb_import_place;

/* import_type.c. The tag is 0 unless the field's metadata has one. */
TCB_MUST_CHECK tcb_status tcb_import_field(const struct ArrowSchema *schema,
                                           tcb_import_column *column, tcb_error *error);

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

/* Sets bit `index` of a bitmap that is filled in order. */
static inline void tcb_import_mark(uint8_t *bitmap, size_t index, bool present)
{
    unsigned earlier = index % 8 ? bitmap[index / 8] : 0;
    bitmap[index / 8] = (uint8_t)(earlier | (unsigned)present << index % 8);
}

#endif
