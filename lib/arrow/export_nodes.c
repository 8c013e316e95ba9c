/* Who owns what. A consumer may move any child out of its parent and keep it, so every schema and
 * array has memory of its own and a reference of its own.
 *
 * That makes many small allocations, which are a tenth of the time of taking a few rows. So the
 * first ones are cut from a slab, which lasts as long as the export. */
#include "arrow/export.h"

enum {
    BUFFER_ALIGNMENT = 64,
    SLAB_ALIGNMENT = _Alignof(max_align_t),
    /* What a column usually needs: for its place in the export, a field and an array; per row. */
    SLAB_BYTES_PER_COLUMN = 1024,
    SLAB_BYTES_PER_CELL = 8,
    /* Any one array keeps all of the slab. */
    LARGEST_SLAB = 256 << 10
};

static char *slab_of(tcb_export *owner)
{
    return (char *)owner + tcb_divide_up(sizeof *owner, SLAB_ALIGNMENT) * SLAB_ALIGNMENT;
}

static size_t size_with_slab(size_t slab_size)
{
    return sizeof(tcb_export) + SLAB_ALIGNMENT + slab_size;
}

static void *allocate_from_slab(void *context, size_t size)
{
    tcb_export *owner = context;
    size_t used = atomic_load_explicit(&owner->slab_used, memory_order_relaxed);
    while (size <= owner->slab_size - used)
        if (atomic_compare_exchange_weak(&owner->slab_used, &used,
                                         used + size + -size % SLAB_ALIGNMENT))
            return slab_of(owner) + used;
    return owner->callers.allocate(owner->callers.context, size);
}

static void release_unless_in_slab(void *context, void *memory, size_t size)
{
    tcb_export *owner = context;
    if ((uintptr_t)memory - (uintptr_t)slab_of(owner) >= owner->slab_size)
        owner->callers.release(owner->callers.context, memory, size);
}

tcb_status tcb_export_create(const tcb_allocator *allocator, size_t columns, uint64_t rows,
                             tcb_export **owner, tcb_error *error)
{
    uint64_t per_column = SLAB_BYTES_PER_COLUMN;
    if (rows <= TCB_EXPORT_STEP)
        per_column += tcb_divide_up(rows * SLAB_BYTES_PER_CELL, SLAB_ALIGNMENT) * SLAB_ALIGNMENT;
    size_t slab_size =
        (size_t)TCB_MIN(tcb_size_mul(columns + UINT64_C(1), per_column), LARGEST_SLAB);
    tcb_heap callers;
    tcb_export *made;
    tcb_heap_init(&callers, allocator, TCB_NO_LIMIT);
    TCB_TRY(tcb_allocate(&callers, size_with_slab(slab_size), &made, error));
    *made = (tcb_export){.callers = callers.allocator,
                         .slab_size = slab_size,
                         .arena = {.heap = &made->heap},
                         .references = 1};
    tcb_heap_init(&made->heap, &(tcb_allocator){allocate_from_slab, release_unless_in_slab, made},
                  TCB_NO_LIMIT);
    *owner = made;
    return TCB_OK;
}

void tcb_export_release(tcb_export *owner)
{
    if (atomic_fetch_sub(&owner->references, 1) > 1)
        return;
    for (size_t i = 0; i < owner->part_count; i++)
        tcb_close(owner->parts[i]);
    tcb_arena_release(&owner->arena);
    owner->callers.release(owner->callers.context, owner, size_with_slab(owner->slab_size));
}

static tcb_status create_node(tcb_export *owner, tcb_export_node **node, tcb_error *error)
{
    TCB_TRY(tcb_allocate(&owner->heap, sizeof **node, node, error));
    **node = (tcb_export_node){.owner = owner, .arena = {.heap = &owner->heap}};
    atomic_fetch_add(&owner->references, 1);
    return TCB_OK;
}

static void destroy_node(tcb_export_node *node)
{
    tcb_export *owner = node->owner;
    tcb_arena_release(&node->arena);
    tcb_release(&owner->heap, node, sizeof *node);
    tcb_export_release(owner);
}

static void release_schema_node(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
    destroy_node(schema->private_data);
    schema->release = NULL;
}

static void release_array_node(struct ArrowArray *array)
{
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release)
        array->dictionary->release(array->dictionary);
    destroy_node(array->private_data);
    array->release = NULL;
}

/* Stores in `*list` an array of pointers to `count` zeroed structs of `size` bytes. */
static tcb_status allocate_children(tcb_arena *arena, size_t count, size_t size, void *list,
                                    tcb_error *error)
{
    if (!count)
        return TCB_OK;
    char *pointers;
    char *child;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(count, sizeof child), &pointers, error));
    TCB_TRY(tcb_arena_allocate_zeroed(arena, tcb_size_mul(count, size), &child, error));
    for (size_t i = 0; i < count; i++, child += size)
        memcpy(pointers + i * sizeof child, &child, sizeof child);
    memcpy(list, &pointers, sizeof pointers);
    return TCB_OK;
}

tcb_status tcb_export_start_schema(tcb_export *owner, const char *format, size_t children,
                                   struct ArrowSchema *schema, tcb_error *error)
{
    tcb_export_node *node;
    TCB_TRY(create_node(owner, &node, error));
    *schema = (struct ArrowSchema){
        .format = format, .name = "", .release = release_schema_node, .private_data = node};
    TCB_TRY(allocate_children(&node->arena, children, sizeof *schema, &schema->children, error));
    schema->n_children = (int64_t)children;
    return TCB_OK;
}

tcb_status tcb_export_start_array(tcb_export *owner, size_t length, size_t buffers, size_t children,
                                  struct ArrowArray *array, tcb_error *error)
{
    tcb_export_node *node;
    TCB_TRY(create_node(owner, &node, error));
    *array = (struct ArrowArray){.length = (int64_t)length,
                                 .n_buffers = (int64_t)buffers,
                                 .buffers = node->buffers,
                                 .release = release_array_node,
                                 .private_data = node};
    TCB_TRY(allocate_children(&node->arena, children, sizeof *array, &array->children, error));
    array->n_children = (int64_t)children;
    return TCB_OK;
}

/* Aligned, and followed by at least BUFFER_ALIGNMENT zeros. Consumers may read that padding, and
 * wide copies may write to it. */
tcb_status tcb_export_allocate(tcb_arena *arena, uint64_t size, void *memory, tcb_error *error)
{
    char *start;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_add(size, UINT64_C(2) * BUFFER_ALIGNMENT), &start,
                               error));
    start += -(uintptr_t)start % BUFFER_ALIGNMENT;
    memset(start + size, 0, BUFFER_ALIGNMENT);
    memcpy(memory, &start, sizeof start);
    return TCB_OK;
}

static tcb_status allocate_charged(tcb_export_slice *slice, tcb_arena *arena, uint64_t size,
                                   void *memory, tcb_error *error)
{
    if (!tcb_within(slice->charged, size, slice->budget))
        return tcb_export_too_large(slice, error);
    slice->charged += size;
    return tcb_export_allocate(arena, size, memory, error);
}

tcb_status tcb_export_buffer(tcb_export_slice *slice, struct ArrowArray *array, size_t index,
                             uint64_t size, void *memory, tcb_error *error)
{
    TCB_TRY(allocate_charged(slice, tcb_export_arena(array->private_data), size, memory, error));
    memcpy((void *)&array->buffers[index], memory, sizeof(void *));
    return TCB_OK;
}

tcb_status tcb_export_scratch(tcb_export_slice *slice, uint64_t size, void *memory,
                              tcb_error *error)
{
    return allocate_charged(slice, &slice->scratch, size, memory, error);
}
