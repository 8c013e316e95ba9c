/* The parts of Arrow's columnar layout that both directions need. */
#ifndef TCB_ARROW_LAYOUT_H
#define TCB_ARROW_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Positions in ArrowArray.buffers. Offsets, views and dictionary indexes count as values. */
enum { TCB_ARROW_VALIDITY, TCB_ARROW_VALUES, TCB_ARROW_TEXT, TCB_ARROW_SIZES = TCB_ARROW_TEXT };

enum { TCB_ARROW_INLINE_SIZE = 12 };

/* One item of a utf8_view array. Its text buffers are followed by a buffer of their int64 sizes. */
typedef struct tcb_arrow_view {
    int32_t size;
    union {
        char text[TCB_ARROW_INLINE_SIZE]; /* padded with zeros */
        struct {
            char prefix[4];
            int32_t buffer;
            int32_t offset;
        };
    };
} tcb_arrow_view;

/* Sets bit `index` of a bitmap that is filled in order. */
static inline void tcb_arrow_append_bit(uint8_t *bitmap, size_t index, bool bit)
{
    unsigned earlier = index % 8 ? bitmap[index / 8] : 0;
    bitmap[index / 8] = (uint8_t)(earlier | (unsigned)bit << index % 8);
}

#endif
