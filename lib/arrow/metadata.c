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

tcb_status tcb_metadata_make(const tcb_metadata_pair *pairs, size_t count, tcb_arena *arena,
                             const char **metadata, tcb_error *error)
{
    *metadata = NULL;
    if (!count)
        return TCB_OK;
    uint64_t size = sizeof(int32_t);
    for (size_t i = 0; i < count; i++)
        size += 2 * sizeof(int32_t) + strlen(pairs[i].key) + pairs[i].value.size;
    char *at;
    TCB_TRY(tcb_arena_allocate(arena, size, &at, error));
    *metadata = at;
    tcb_store_u32(at, (uint32_t)count);
    at += sizeof(int32_t);
    for (size_t i = 0; i < count; i++) {
        at = put_metadata_text(at, (tcb_string){pairs[i].key, strlen(pairs[i].key)});
        at = put_metadata_text(at, pairs[i].value);
    }
    return TCB_OK;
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
