#include "codec/plan.h"

#include <inttypes.h>

static tcb_status check_readable(const tcb_plan *plan, const tcb_descriptor *descriptor,
                                 uint32_t version, tcb_error *error)
{
    if (plan->type.element == TCB_UNKNOWN)
        return TCB_FAIL_AT(error, TCB_ERR_UNSUPPORTED, plan->block.origin,
                           "wire 0x%02x with count %" PRIu32 " is not a type of version %" PRIu32
                           ", for the block",
                           descriptor->wire, descriptor->count, version);
    if (!tcb_block_allows(plan->type, descriptor->encoding, version))
        return TCB_FAIL_AT(error, TCB_ERR_UNSUPPORTED, plan->block.origin,
                           "encoding %d is not defined for %s in version %" PRIu32
                           ", for the block",
                           descriptor->encoding, tcb_type_name(plan->type).text, version);
    return TCB_OK;
}

static tcb_status plan_element_bitmap(tcb_plan *plan, tcb_parser *parser, tcb_error *error)
{
    TCB_TRY(tcb_arena_allocate_zeroed(parser->arena, sizeof *plan->array, &plan->array, error));
    if (!plan->type.element_nullable)
        return TCB_OK;
    uint32_t elements;
    TCB_TRY(tcb_parse_count(parser, &elements, error));
    return tcb_bitmap_open(&plan->array->element_bitmap, parser, TCB_PART_ELEMENT_BITMAP, elements,
                           error);
}

tcb_status tcb_plan_bitmaps(tcb_plan *plan, const tcb_descriptor *descriptor, uint32_t rows,
                            tcb_parser *parser, tcb_error *error)
{
    plan->type = tcb_descriptor_type(descriptor, parser->version);
    TCB_TRY(check_readable(plan, descriptor, parser->version, error));
    plan->encoding = descriptor->encoding;
    plan->rows = rows;

    parser->block = &plan->block;
    parser->in = tcb_block_input(&plan->block, 0);
    if (plan->type.nullable)
        TCB_TRY(tcb_bitmap_open(&plan->row_bitmap, parser, TCB_PART_ROW_BITMAP, rows, error));
    if (plan->type.array)
        TCB_TRY(plan_element_bitmap(plan, parser, error));
    plan->values_at = (uint32_t)parser->in.at;
    plan->outline_at = (uint32_t)parser->stored.outline.at;
    return TCB_OK;
}

tcb_status tcb_plan_values(tcb_plan *plan, tcb_parser *parser, tcb_error *error)
{
    parser->block = &plan->block;
    parser->in = tcb_block_input(&plan->block, plan->values_at);
    parser->stored.outline.at = plan->outline_at;
    if (!plan->array)
        return tcb_values_open(&plan->values, parser, plan->type.element, plan->encoding,
                               plan->rows, error);
    TCB_TRY(tcb_arrays_open(&plan->array->rows, &plan->values, parser, plan->type, plan->encoding,
                            plan->rows, error));
    const tcb_bitmap *bitmap = &plan->array->element_bitmap;
    if (bitmap->stored && bitmap->count != plan->values.count)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, plan->block.origin + plan->values_at,
                           "the element bitmap has %" PRIu32 " bits for the %" PRIu32
                           " elements that start",
                           bitmap->count, plan->values.count);
    return TCB_OK;
}

tcb_status tcb_plan_afresh(tcb_plan *plan, const tcb_header *header,
                           const tcb_descriptor *descriptor, tcb_arena *arena, tcb_buffer *outline,
                           tcb_error *error)
{
    tcb_parser parser = {.version = header->version, .arena = arena, .outline = outline};
    TCB_TRY(tcb_plan_bitmaps(plan, descriptor, header->rows, &parser, error));
    return tcb_plan_values(plan, &parser, error);
}

/* Opening walked the other parts to their ends, to find what follows them. */
tcb_status tcb_plan_reach_end(tcb_plan *plan, tcb_error *error)
{
    tcb_position end;
    TCB_TRY(tcb_values_begin(&plan->values, plan->values.count, 0, &end, error));
    return tcb_values_end(&plan->values, 0, &end, error);
}

tcb_status tcb_plan_verify(tcb_plan *plan, tcb_error *error)
{
    TCB_TRY(tcb_bytes_verify(&plan->row_bitmap.bytes, error));
    if (plan->array)
        TCB_TRY(tcb_bytes_verify(&plan->array->element_bitmap.bytes, error));
    return tcb_values_verify(&plan->values, error);
}
