/* A block's directory: what the extensions store so that any cell is found without a walk.
 *
 * The head lies in ROOT, and the lists in the DIRECTORY extension, in the order of the head's
 * members. docs/format.md specifies both. The writer makes them with the functions below, and so do
 * verifying and warming.
 */
#ifndef TCB_CODEC_DIRECTORY_H
#define TCB_CODEC_DIRECTORY_H

#include "base/buffer.h"
#include "base/input.h"
#include "kernels/direct.h"

/* A dictionary of strings whose codes take one byte has no offsets. */
enum { TCB_FEW_ENTRIES = 64 };

/* A list of ascending offsets. Each has its low 16 bits stored, and the first of each group all 32;
 * if a group is one offset, the low bits are left out. */
typedef struct tcb_offsets_head {
    uint32_t group; /* a power of two, or 0 if there is no list */
    uint32_t total; /* the last offset */
} tcb_offsets_head;

typedef struct tcb_directory_head {
    tcb_offsets_head rows;  /* of variable arrays, in elements */
    uint32_t lengths_size;  /* the bytes of their lengths, which are then never read */
    tcb_offsets_head items; /* of strings, or of the elements of uuid[], in bytes */
    uint32_t counter_width; /* of each value or code, in bytes; 0 if they differ */
    uint32_t length_width;  /* of each run's length; 0 if there is no run directory */
    uint32_t runs;
} tcb_directory_head;

TCB_MUST_CHECK tcb_status tcb_directory_put_head(const tcb_directory_head *head, tcb_buffer *out,
                                                 tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_directory_read_head(tcb_input *in, tcb_directory_head *head,
                                                  tcb_error *error);

/* Start one as {.lists = buffer}. It only ever appends, so the buffer may be drained between
 * calls. Each list is begun, added to and ended before the next. */
typedef struct tcb_directory_writer {
    tcb_buffer *lists;
    tcb_directory_head head;

    tcb_buffer upper; /* the upper level of the current list, which is stored after the lower */
    tcb_offsets_head *offsets;
    uint32_t added; /* offsets or runs */
    uint32_t base;  /* of the current group of offsets */
    uint32_t items; /* that the runs hold in all */
    uint32_t item;  /* where the next run starts */
    uint32_t ranks; /* in the lower level */
    uint32_t word;  /* the 32 items that `starts` is for */
    uint32_t starts;
    uint32_t before; /* the runs that start before those items */
} tcb_directory_writer;

/* The size of group to write, if no item's size is above `greatest`. */
uint32_t tcb_offsets_group_for(uint32_t greatest);

/* `offsets` is a member of the writer's head. */
void tcb_directory_begin_offsets(tcb_directory_writer *writer, tcb_offsets_head *offsets,
                                 uint32_t group);
TCB_MUST_CHECK tcb_status tcb_directory_add_offsets(tcb_directory_writer *writer,
                                                    const uint32_t *sizes, size_t count,
                                                    tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_directory_end_offsets(tcb_directory_writer *writer, tcb_error *error);

/* The lengths are at least 1, and add up to `items`. */
void tcb_directory_begin_runs(tcb_directory_writer *writer, uint32_t items, uint32_t runs);
TCB_MUST_CHECK tcb_status tcb_directory_add_runs(tcb_directory_writer *writer,
                                                 const uint32_t *lengths, size_t count,
                                                 tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_directory_end_runs(tcb_directory_writer *writer, tcb_error *error);

void tcb_directory_release(tcb_directory_writer *writer);

/* The bytes before the groups' first offsets, and in the whole list, for `count` sizes. */
static inline uint64_t tcb_offsets_lower_size(tcb_offsets_head head, uint32_t count)
{
    return head.group > 1 ? ((uint64_t)count + 4) / 4 * 8 : 0;
}

static inline uint64_t tcb_offsets_size(tcb_offsets_head head, uint32_t count)
{
    return head.group
               ? tcb_offsets_lower_size(head, count) + ((uint64_t)count / head.group + 2) / 2 * 8
               : 0;
}

enum { TCB_UPPER_RANK_ITEMS = TCB_RANK_ITEMS * TCB_RANK_ITEMS };

/* Whether a run directory has two levels. */
static inline bool tcb_runs_are_long(uint32_t items, uint32_t runs)
{
    return items / TCB_UPPER_RANK_ITEMS >= runs;
}

#endif
