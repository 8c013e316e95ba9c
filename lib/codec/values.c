/* The choice of a codec and of a route, and the general route itself. */
#include "codec/cluster.h"
#include "codec/codec.h"
#include "codec/convert.h"
#include "codec/direct/direct.h"

static const tcb_codec *codec_for(tcb_element element, tcb_encoding encoding)
{
    static const tcb_codec *const codecs[TCB_ENCODING_COUNT] = {
        [TCB_RAW] = &tcb_fixed_codec,
        [TCB_VARINT] = &tcb_integers_codec,
        [TCB_DELTA] = &tcb_integers_codec,
        [TCB_RLE] = &tcb_integers_codec,
        [TCB_DELTA_RLE] = &tcb_integers_codec,
        [TCB_DICT] = &tcb_dictionary_codec,
        [TCB_DICT_RLE] = &tcb_dictionary_codec,
        [TCB_DICT_FRONT] = &tcb_dictionary_codec,
        [TCB_DICT_FRONT_RLE] = &tcb_dictionary_codec,
        [TCB_WHOLE] = &tcb_whole_codec,
        [TCB_DICT_SEG] = &tcb_dictionary_codec,
        [TCB_DICT_SEG_RLE] = &tcb_dictionary_codec,
        [TCB_BITPACK] = &tcb_packed_codec};
    if (encoding == TCB_RAW && !tcb_raw_width(element))
        return element == TCB_STRING ? &tcb_strings_codec : &tcb_integers_codec;
    return (unsigned)encoding < TCB_ENCODING_COUNT ? codecs[encoding] : NULL;
}

static tcb_status open_with_codec(tcb_values *values, const tcb_codec *codec, tcb_parser *parser,
                                  tcb_element element, tcb_error *error)
{
    values->codec = codec;
    values->block = parser->block;
    values->lists = parser->stored.directory;
    values->start = (uint32_t)parser->in.at;
    values->element = element;
    values->ctype = tcb_element_ctype(element);
    values->size = (uint32_t)tcb_ctype_size(values->ctype);
    return codec->open(values, parser, error);
}

tcb_status tcb_values_open(tcb_values *values, tcb_parser *parser, tcb_element element,
                           tcb_encoding encoding, uint32_t count, tcb_error *error)
{
    const tcb_codec *codec = codec_for(element, encoding);
    if (!codec)
        return tcb_parser_refuse_encoding(parser, encoding, "a stream of values", error);
    values->encoding = encoding;
    values->count = count;
    return open_with_codec(values, codec, parser, element, error);
}

tcb_status tcb_values_open_rows(tcb_values *values, tcb_parser *parser, tcb_element element,
                                tcb_error *error)
{
    values->encoding = TCB_RAW;
    return open_with_codec(values, &tcb_rows_codec, parser, element, error);
}

tcb_status tcb_check_block_end(const tcb_block *block, size_t end, tcb_error *error)
{
    tcb_input in = tcb_block_input(block, end);
    if (tcb_input_left(&in))
        return TCB_MALFORMED(&in, error, "the block goes on after its last value");
    return TCB_OK;
}

static tcb_status begin_walk(tcb_values *values, size_t first, size_t count, tcb_position *position,
                             tcb_error *error)
{
    if (values->codec->bookmarks && tcb_seek_resume(values->points, first, count, position))
        return TCB_OK;
    return values->codec->seek(values, first, position, error);
}

static tcb_status end_walk(tcb_values *values, size_t count, const tcb_position *position,
                           tcb_error *error)
{
    if (position->item < values->count) {
        if (values->codec->bookmarks)
            tcb_seek_bookmark(values->points, count, position);
        return TCB_OK;
    }
    uint32_t end = position->offset;
    if (values->codec->end)
        TCB_TRY(values->codec->end(values, position, &end, error));
    return tcb_check_block_end(values->block, end, error);
}

tcb_status tcb_values_walk_to_end(tcb_values *values, tcb_error *error)
{
    tcb_position end;
    TCB_TRY(begin_walk(values, values->count, 0, &end, error));
    return end_walk(values, 0, &end, error);
}

tcb_status tcb_values_check_end(tcb_values *values, tcb_error *error)
{
    /* A stream becomes direct only once its end has been checked. */
    return tcb_values_direct(values) ? TCB_OK : tcb_values_walk_to_end(values, error);
}

static tcb_status walk_range(tcb_values *values, size_t first, size_t count, bool as_codes,
                             uint8_t *out, tcb_error *error)
{
    size_t size = tcb_item_size(values, as_codes);
    tcb_position position;
    TCB_TRY(begin_walk(values, first, count, &position, error));
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_TILE);
        TCB_TRY(values->codec->next(values, &position, step, as_codes, out + done * size, error));
    }
    return end_walk(values, count, &position, error);
}

static TCB_NOINLINE tcb_status walk_to_rows(tcb_values *values, const uint32_t *rows, size_t count,
                                            bool as_codes, uint8_t *out, tcb_error *error)
{
    tcb_value range[TCB_CLUSTER_SPAN];
    size_t size = tcb_item_size(values, as_codes);
    for (size_t done = 0, span; done < count;) {
        size_t end = done + tcb_measure_cluster(rows + done, count - done, &span);
        uint32_t first = rows[done];
        TCB_TRY(walk_range(values, first, span, as_codes, (uint8_t *)range, error));
        for (; done < end; done++)
            tcb_copy_value(out + done * size, (uint8_t *)range + (rows[done] - first) * size, size);
    }
    return TCB_OK;
}

static tcb_status route_range(tcb_values *values, size_t first, size_t count, bool as_codes,
                              void *out, tcb_error *error)
{
    const tcb_direct *direct = tcb_values_direct(values);
    return direct ? tcb_direct_read(values, direct, first, count, as_codes, out, error)
                  : walk_range(values, first, count, as_codes, out, error);
}

static tcb_status route_rows(tcb_values *values, const uint32_t *rows, size_t count, bool as_codes,
                             void *out, tcb_error *error)
{
    const tcb_direct *direct = tcb_values_direct(values);
    return direct ? tcb_direct_gather(values, direct, rows, count, as_codes, out, error)
                  : walk_to_rows(values, rows, count, as_codes, out, error);
}

tcb_status tcb_values_read(tcb_values *values, size_t first, size_t count, void *out,
                           tcb_error *error)
{
    return route_range(values, first, count, false, out, error);
}

tcb_status tcb_values_codes(tcb_values *values, size_t first, size_t count, int32_t *codes,
                            tcb_error *error)
{
    return route_range(values, first, count, true, codes, error);
}

tcb_status tcb_values_gather(tcb_values *values, const uint32_t *rows, size_t count, void *out,
                             tcb_error *error)
{
    return route_rows(values, rows, count, false, out, error);
}

tcb_status tcb_values_gather_codes(tcb_values *values, const uint32_t *rows, size_t count,
                                   int32_t *codes, tcb_error *error)
{
    return route_rows(values, rows, count, true, codes, error);
}

tcb_status tcb_values_runs(tcb_values *values, size_t first, size_t end, bool as_codes,
                           tcb_runs *runs, tcb_error *error)
{
    runs->count = 0;
    if (!values->has_runs)
        return TCB_ABSENT;
    /* Warming spells out short runs, but the block still has them. */
    const tcb_direct *direct = tcb_values_direct(values);
    if (direct && tcb_direct_has_runs(direct))
        return tcb_direct_runs(values, direct, first, end, as_codes, runs, error);

    tcb_position position;
    TCB_TRY(begin_walk(values, first, TCB_RUN_BATCH, &position, error));
    TCB_TRY(values->codec->next_runs(values, &position, end, as_codes, runs, error));
    return runs->count ? end_walk(values, TCB_RUN_BATCH, &position, error) : TCB_ABSENT;
}

tcb_status tcb_values_lend(tcb_values *values, size_t first, size_t count, const uint8_t **bytes,
                           tcb_error *error)
{
    if (!values->codec->lend)
        return TCB_ABSENT;
    return values->codec->lend(values, first, count, bytes, error);
}

tcb_status tcb_values_lend_entries(tcb_values *values, const uint8_t **entries, tcb_error *error)
{
    if (!values->dictionary)
        return TCB_ABSENT;
    *entries = values->dictionary->entries;
    return tcb_dictionary_build_all(values->dictionary, error);
}

tcb_status tcb_values_text(tcb_values *values, tcb_string *text, tcb_error *error)
{
    const tcb_direct *described = &values->described;
    if (described->value == TCB_VALUE_BYTES) {
        *text = (tcb_string){(const char *)described->entries, described->offsets.total};
    } else if (tcb_values_lie_in_block(values)) {
        *text = (tcb_string){(const char *)values->block->data, values->block->size};
    } else {
        TCB_TRY(tcb_dictionary_build_all(values->dictionary, error));
        *text = (tcb_string){values->dictionary->text, values->dictionary->text_used};
    }
    return TCB_OK;
}

tcb_status tcb_values_verify(tcb_values *values, tcb_error *error)
{
    if (values->codec->verify)
        TCB_TRY(values->codec->verify(values, error));
    return tcb_values_walk_to_end(values, error);
}
