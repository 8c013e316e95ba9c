#include "arrow/metadata.h"

#include "base/arith.h"

static tcb_string next_metadata_text(const char **at)
{
    tcb_string text = {*at + sizeof(int32_t), tcb_load_u32(*at)};
    *at = text.data + text.size;
    return text;
}

static char *put_metadata_text(char *at, tcb_string text)
{
    tcb_store_u32(at, (uint32_t)text.size);
    memcpy(at + sizeof(int32_t), text.data, text.size);
    return at + sizeof(int32_t) + text.size;
}

void tcb_metadata_add(tcb_metadata *metadata, const char *key, const char *value)
{
    const char *end = metadata->pairs;
    for (int32_t i = 0; i < 2 * metadata->count; i++)
        next_metadata_text(&end);
    char *at = metadata->pairs + (end - metadata->pairs);
    at = put_metadata_text(at, (tcb_string){key, strlen(key)});
    put_metadata_text(at, (tcb_string){value, strlen(value)});
    metadata->count++;
}

tcb_string tcb_metadata_find(const char *metadata, const char *key)
{
    if (!metadata)
        return (tcb_string){0};
    const char *at = metadata + sizeof(int32_t);
    for (int32_t left = (int32_t)tcb_load_u32(metadata); left > 0; left--) {
        tcb_string name = next_metadata_text(&at);
        tcb_string value = next_metadata_text(&at);
        if (tcb_metadata_is(name, key))
            return value;
    }
    return (tcb_string){0};
}

bool tcb_metadata_is(tcb_string value, const char *text)
{
    return value.data && value.size == strlen(text) && memcmp(value.data, text, value.size) == 0;
}
