/* Reading the items of a producer's arrays. Buffers come without sizes and may be unaligned; what
 * can be checked is: shapes, and every position that points into another array. */
#include <inttypes.h>

#include "arrow/import.h"
#include "codec/packed/encode.h"

/* 10000-01-01T00:00:00. The format's other readers refuse a datetime from there on. */
#define END_OF_DATETIMES INT64_C(3155378976000000000)

static tcb_status refuse_array(const char *problem, tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the Arrow array is malformed: %s", problem);
}

static int64_t least_buffer_count(tcb_layer_kind kind)
{
    if (kind == TCB_LAYER_NULL || kind == TCB_LAYER_RUNS)
        return 0;
    if (kind == TCB_LAYER_STRUCT || kind == TCB_LAYER_FIXED_LIST)
        return 1;
    bool three =
        kind == TCB_LAYER_OFFSETS || kind == TCB_LAYER_VIEWS || kind == TCB_LAYER_LIST_VIEW;
    return three ? 3 : 2;
}

static tcb_status check_array_shape(const tcb_layer *layer, const struct ArrowArray *array,
                                    tcb_error *error)
{
    if (!array || array->offset < 0 || array->length < 0 ||
        array->length > INT64_MAX - array->offset)
        return refuse_array("it is missing, or has a bad length or offset", error);
    int64_t buffers = least_buffer_count(layer->kind);
    int64_t children = layer->kind > TCB_LAYER_DICTIONARY ? (int64_t)layer->child + 1 : 0;
    if (array->n_buffers < buffers || array->n_children < children)
        return refuse_array("its buffers or children do not match its type", error);
    bool has_values = buffers > 1 && (layer->width || layer->kind == TCB_LAYER_BITS);
    if (array->length && ((has_values && !array->buffers[TCB_ARROW_VALUES]) ||
                          (layer->kind == TCB_LAYER_LIST_VIEW && !array->buffers[TCB_ARROW_SIZES])))
        return refuse_array("a buffer is NULL", error);
    return TCB_OK;
}

static const struct ArrowArray *next_layer_array(const tcb_layer *layer,
                                                 const struct ArrowArray *array)
{
    return layer->kind == TCB_LAYER_DICTIONARY ? array->dictionary : array->children[layer->child];
}

tcb_status tcb_import_check(const tcb_layer *layer, const struct ArrowArray *array,
                            tcb_error *error)
{
    for (;; array = next_layer_array(layer++, array)) {
        TCB_TRY(check_array_shape(layer, array, error));
        if (layer->kind < TCB_LAYER_DICTIONARY)
            return TCB_OK;
        if (layer->kind != TCB_LAYER_RUNS)
            continue;
        tcb_layer run_ends = {.kind = TCB_LAYER_INTEGER, .width = layer->width};
        TCB_TRY(check_array_shape(&run_ends, array->children[0], error));
    }
}

tcb_status tcb_import_enter(const tcb_layer *layer, const struct ArrowArray *array, int64_t first,
                            int64_t count, tcb_import_place *place, tcb_error *error)
{
    if (!tcb_within((uint64_t)first, (uint64_t)count, (uint64_t)array->length))
        return refuse_array("an offset or an index is out of bounds", error);
    *place = (tcb_import_place){layer, array, array->offset + first};
    return TCB_OK;
}

TCB_INLINE const uint8_t *address_of_item(tcb_import_place place, int buffer)
{
    return (const uint8_t *)place.array->buffers[buffer] + (size_t)place.index * place.layer->width;
}

/* A uint64 above INT64_MAX comes out negative. */
TCB_INLINE int64_t integer_at(tcb_import_place place, int buffer)
{
    const uint8_t *bytes = address_of_item(place, buffer);
    bool is_unsigned = place.layer->is_unsigned;
    switch (place.layer->width) {
    case 8: return (int64_t)tcb_load_u64(bytes);
    case 4: return is_unsigned ? (int64_t)tcb_load_u32(bytes) : (int32_t)tcb_load_u32(bytes);
    case 2: return bytes[0] + 256 * (is_unsigned ? (int64_t)bytes[1] : (int8_t)bytes[1]);
    default: return is_unsigned ? (int64_t)bytes[0] : (int8_t)bytes[0];
    }
}

/* From one offset to the next. A count that makes no sense is negative. */
TCB_INLINE int64_t offsets_at(tcb_import_place place, int64_t *first)
{
    *first = integer_at(place, TCB_ARROW_VALUES);
    place.index++;
    int64_t end = integer_at(place, TCB_ARROW_VALUES);
    return *first < 0 || end < *first ? -1 : end - *first;
}

/* The first run that ends after the item. */
static int64_t run_at(tcb_import_place place)
{
    const struct ArrowArray *ends = place.array->children[0];
    int64_t low = 0;
    int64_t high = ends->length;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        tcb_import_place end = {place.layer, ends, ends->offset + middle};
        if (integer_at(end, TCB_ARROW_VALUES) > place.index)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Moves through dictionaries, runs and structs to where the item is stored: TCB_OK or TCB_ABSENT.
 */
TCB_INLINE tcb_status resolve_place(tcb_import_place *place, tcb_error *error)
{
    for (;;) {
        tcb_layer_kind kind = place->layer->kind;
        if (kind == TCB_LAYER_NULL)
            return TCB_ABSENT;
        if (kind != TCB_LAYER_RUNS && place->array->null_count &&
            !tcb_bit(place->array->buffers[TCB_ARROW_VALIDITY], (size_t)place->index))
            return TCB_ABSENT;
        if (kind < TCB_LAYER_DICTIONARY || kind >= TCB_LAYER_LIST)
            return TCB_OK;
        int64_t entry = place->index;
        if (kind != TCB_LAYER_STRUCT)
            entry = kind == TCB_LAYER_RUNS ? run_at(*place) : integer_at(*place, TCB_ARROW_VALUES);
        TCB_TRY(tcb_import_enter(place->layer + 1, next_layer_array(place->layer, place->array),
                                 entry, 1, place, error));
    }
}

static tcb_status ticks_of_time(const tcb_layer *layer, bool truncate, int64_t *time,
                                tcb_error *error)
{
    bool is_span = layer->type.logical == TCB_TIMESPAN;
    int64_t ticks;
    bool overflow = false;
    if (layer->ticks_per_unit == TCB_NANOSECOND_UNIT) {
        if (*time % 100 && !truncate)
            return TCB_FAIL(error, TCB_ERR_RANGE,
                            "%" PRId64 " ns is not a whole number of TCB's 100 ns ticks; ask for "
                            "times to be truncated",
                            *time);
        /* Towards the past, unless that tick is too early to be given back in nanoseconds. */
        ticks = *time / 100 - (!is_span && *time % 100 < 0 && *time / 100 > INT64_MIN / 100);
    } else {
        overflow = tcb_mul_overflows(*time, layer->ticks_per_unit, &ticks);
    }
    if (is_span && overflow)
        return TCB_FAIL(error, TCB_ERR_RANGE, "the duration is too long for a timespan");
    if (!is_span && (overflow || ticks < -TCB_UNIX_EPOCH_TICKS ||
                     ticks >= END_OF_DATETIMES - TCB_UNIX_EPOCH_TICKS))
        return TCB_FAIL(error, TCB_ERR_RANGE, "the time is outside the years 1 to 9999");
    *time = is_span ? ticks : ticks + TCB_UNIX_EPOCH_TICKS;
    return TCB_OK;
}

TCB_INLINE tcb_status convert_integer(tcb_import_place place, bool truncate, uint8_t *value,
                                      tcb_error *error)
{
    int64_t integer = integer_at(place, TCB_ARROW_VALUES);
    if (place.layer->ticks_per_unit)
        TCB_TRY(ticks_of_time(place.layer, truncate, &integer, error));
    if (place.layer->type.element == TCB_BIGINT)
        tcb_store_u64(value, (uint64_t)integer);
    else if (place.layer->type.element == TCB_BOOL)
        *value = integer != 0;
    else if (integer == (int32_t)integer)
        tcb_store_u32(value, (uint32_t)integer);
    else
        return TCB_FAIL(error, TCB_ERR_RANGE, "%" PRId64 " does not fit an int", integer);
    return TCB_OK;
}

static tcb_status convert_decimal(tcb_import_place place, uint8_t *value, tcb_error *error)
{
    const uint8_t *bytes = address_of_item(place, TCB_ARROW_VALUES);
    int64_t low = place.layer->width == sizeof(int32_t) ? (int32_t)tcb_load_u32(bytes)
                                                        : (int64_t)tcb_load_u64(bytes);
    for (size_t at = sizeof low; at < place.layer->width; at += sizeof low)
        if (tcb_load_u64(bytes + at) != (low < 0 ? UINT64_MAX : 0))
            return TCB_FAIL(error, TCB_ERR_RANGE,
                            "the decimal's digits do not fit a bigint; cast it to a smaller scale, "
                            "a double or a string");
    tcb_store_u64(value, (uint64_t)low);
    return TCB_OK;
}

/* The bits of the float that equals an IEEE 754 binary16. */
static uint32_t widen_half(const uint8_t *bytes)
{
    uint32_t sign = (uint32_t)(bytes[1] & 0x80) << 24;
    uint32_t exponent = bytes[1] >> 2 & 31U;
    uint32_t fraction = (bytes[1] & 3U) << 8 | bytes[0];
    if (exponent)
        return sign | (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13;
    float subnormal = (float)fraction * 0x1p-24F;
    return sign | tcb_load_u32(&subnormal);
}

TCB_INLINE tcb_status convert_offsets(tcb_import_place place, tcb_string *string, tcb_error *error)
{
    int64_t first;
    int64_t size = offsets_at(place, &first);
    const char *text = place.array->buffers[TCB_ARROW_TEXT];
    if (size < 0 || (size && !text))
        return refuse_array("a string has bad offsets", error);
    *string = (tcb_string){size ? text + first : "", (size_t)size};
    return TCB_OK;
}

TCB_INLINE tcb_status convert_view(tcb_import_place place, tcb_string *string, tcb_error *error)
{
    const char *stored = (const char *)address_of_item(place, TCB_ARROW_VALUES);
    tcb_arrow_view view;
    memcpy(&view, stored, sizeof view);
    if (view.size >= 0 && view.size <= TCB_ARROW_INLINE_SIZE) {
        *string = (tcb_string){stored + offsetof(tcb_arrow_view, text), (size_t)view.size};
        return TCB_OK;
    }
    int64_t last_buffer = place.array->n_buffers - 1;
    const uint8_t *sizes = place.array->buffers[last_buffer];
    if (view.buffer < 0 || view.buffer >= last_buffer - TCB_ARROW_TEXT ||
        !tcb_within((uint64_t)view.offset, (uint64_t)view.size,
                    tcb_load_u64(sizes + (size_t)view.buffer * sizeof(int64_t))))
        return refuse_array("a string view is out of bounds", error);
    const char *text = place.array->buffers[TCB_ARROW_TEXT + view.buffer];
    *string = (tcb_string){text + view.offset, (size_t)view.size};
    return TCB_OK;
}

static void convert_uuid(tcb_import_place place, uint8_t *value)
{
    tcb_uuid uuid;
    memcpy(&uuid, address_of_item(place, TCB_ARROW_VALUES), sizeof uuid);
    memcpy(value, tcb_uuid_swap(uuid).bytes, sizeof uuid);
}

TCB_INLINE tcb_status convert_scalar(tcb_import_place place, bool truncate, void *value,
                                     tcb_error *error)
{
    switch (place.layer->kind) {
    case TCB_LAYER_INTEGER: return convert_integer(place, truncate, value, error);
    case TCB_LAYER_DECIMAL: return convert_decimal(place, value, error);
    case TCB_LAYER_OFFSETS: return convert_offsets(place, value, error);
    case TCB_LAYER_VIEWS: return convert_view(place, value, error);
    case TCB_LAYER_UUID: convert_uuid(place, value); break;
    case TCB_LAYER_BITS:
        *(bool *)value = tcb_bit(place.array->buffers[TCB_ARROW_VALUES], (size_t)place.index);
        break;
    case TCB_LAYER_HALF:
        tcb_store_u32(value, widen_half(address_of_item(place, TCB_ARROW_VALUES)));
        break;
    case TCB_LAYER_REAL:
        memcpy(value, address_of_item(place, TCB_ARROW_VALUES), place.layer->width);
        break;
    case TCB_LAYER_FIXED_BYTES:
        *(tcb_string *)value = (tcb_string){
            place.layer->width ? (const char *)address_of_item(place, TCB_ARROW_VALUES) : "",
            place.layer->width};
        break;
    case TCB_LAYER_NULL:
    case TCB_LAYER_DICTIONARY:
    case TCB_LAYER_RUNS:
    case TCB_LAYER_STRUCT:
    case TCB_LAYER_LIST:
    case TCB_LAYER_LIST_VIEW:
    case TCB_LAYER_FIXED_LIST: return refuse_array("it holds no scalars", error);
    }
    return TCB_OK;
}

static tcb_status import_one_by_one(tcb_import_place first, size_t count, tcb_import_target *target,
                                    tcb_error *error)
{
    for (size_t i = 0; i < count; i++, first.index++, target->count++) {
        tcb_import_place place = first;
        uint8_t *value = target->values + target->count * target->value_size;
        tcb_status status = resolve_place(&place, error);
        TCB_TRY(status);
        if (status == TCB_OK)
            TCB_TRY(convert_scalar(place, target->truncate_times, value, error));
        else if (!target->nullable)
            return TCB_FAIL(error, TCB_ERR_RANGE, "a null where the column allows none");
        tcb_arrow_append_bit(target->presence, target->count, status == TCB_OK);
    }
    return TCB_OK;
}

static bool is_in_writer_form(const tcb_layer *layer, size_t value_size)
{
    if (layer->kind != TCB_LAYER_INTEGER)
        return layer->kind == TCB_LAYER_REAL;
    bool may_not_fit = layer->is_unsigned && layer->type.logical != TCB_UINT64;
    return layer->width == value_size && !may_not_fit && layer->type.element != TCB_BOOL &&
           !layer->ticks_per_unit;
}

/* Inlined for each constant `kind`, which takes the choice of a conversion out of the loop. It goes
 * by the target's copy of the validity bits, since the array's may be mapped bytes that change. */
TCB_INLINE tcb_status convert_present(tcb_layer_kind kind, tcb_import_place place, size_t count,
                                      tcb_import_target *target, tcb_error *error)
{
    /* Copies that the stores of values cannot alias. */
    const tcb_import_target to = *target;
    const struct ArrowArray array = *place.array;
    tcb_layer layer = *place.layer;
    layer.kind = kind;
    place = (tcb_import_place){&layer, &array, place.index};

    tcb_status status = TCB_OK;
    size_t at = to.count;
    for (; at < to.count + count; at++, place.index++) {
        if (tcb_bit(to.presence, at))
            status =
                convert_scalar(place, to.truncate_times, to.values + at * to.value_size, error);
        if (status < 0)
            break;
    }
    target->count = at;
    return status;
}

tcb_status tcb_import_values(tcb_import_place first, size_t count, tcb_import_target *target,
                             tcb_error *error)
{
    while (first.layer->kind == TCB_LAYER_STRUCT && !first.array->null_count)
        TCB_TRY(tcb_import_enter(first.layer + 1, next_layer_array(first.layer, first.array),
                                 first.index, (int64_t)count, &first, error));
    tcb_layer_kind kind = first.layer->kind;
    if (!count || kind == TCB_LAYER_NULL || kind >= TCB_LAYER_DICTIONARY ||
        (first.array->null_count && !target->nullable))
        return import_one_by_one(first, count, target, error);

    const uint8_t *validity =
        first.array->null_count ? first.array->buffers[TCB_ARROW_VALIDITY] : NULL;
    tcb_copy_bits_to(target->presence, target->count, validity, (size_t)first.index, count);
    if (is_in_writer_form(first.layer, target->value_size)) {
        memcpy(target->values + target->count * target->value_size,
               address_of_item(first, TCB_ARROW_VALUES), count * target->value_size);
        target->count += count;
        return TCB_OK;
    }
    if (kind == TCB_LAYER_OFFSETS)
        return convert_present(TCB_LAYER_OFFSETS, first, count, target, error);
    if (kind == TCB_LAYER_VIEWS)
        return convert_present(TCB_LAYER_VIEWS, first, count, target, error);
    return convert_present(kind, first, count, target, error);
}

tcb_status tcb_import_list(tcb_import_place place, tcb_import_place *first, int64_t *count,
                           tcb_error *error)
{
    *count = 0;
    tcb_status status = resolve_place(&place, error);
    if (status != TCB_OK)
        return status;
    int64_t start;
    if (place.layer->kind == TCB_LAYER_LIST) {
        *count = offsets_at(place, &start);
    } else if (place.layer->kind == TCB_LAYER_LIST_VIEW) {
        start = integer_at(place, TCB_ARROW_VALUES);
        *count = integer_at(place, TCB_ARROW_SIZES);
    } else {
        start = (int64_t)tcb_size_mul((uint64_t)place.index, place.layer->width);
        *count = place.layer->width;
    }
    return tcb_import_enter(place.layer + 1, place.array->children[0], start, *count, first, error);
}
