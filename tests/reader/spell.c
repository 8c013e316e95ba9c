#include "reader/spell.h"

#include <stdlib.h>

#include "format/format.h"

void spell_bytes(spelling *out, const void *bytes, size_t size)
{
    if (out->size + size >= out->capacity) {
        out->capacity = (out->size + size + 1) * 2;
        out->data = realloc(out->data, out->capacity);
        require(out->data);
    }
    if (size)
        memcpy(out->data + out->size, bytes, size);
    out->size += size;
}

void spell_counter(spelling *out, int64_t value)
{
    uint8_t bytes[TCB_COUNTER64_MAX_SIZE];
    spell_bytes(out, bytes, tcb_counter_put(bytes, value));
}

static void spell_u32(spelling *out, uint32_t value)
{
    spell_bytes(out, &value, sizeof value);
}

static void spell_name(spelling *out, const char *word, size_t size)
{
    for (uint8_t encoding = 0; encoding < (uint8_t)TCB_ENCODING_COUNT; encoding++) {
        const char *name = tcb_encoding_name(encoding);
        if (strlen(name) == size && !memcmp(name, word, size)) {
            spell_bytes(out, &encoding, 1);
            return;
        }
    }
    require(size == 4 && !memcmp(word, "MOST", size));
    spell_counter(out, TCB_MAX_ROWS);
}

static void spell_word(spelling *out, const char *word, size_t size)
{
    switch (word[0]) {
    case '^':
        out->marked = true;
        out->mark = out->size;
        break;
    case '\'':
        spell_counter(out, (int64_t)size - 2);
        spell_bytes(out, word + 1, size - 2);
        break;
    case 'x':
        require(size % 2);
        for (size_t at = 1; at < size; at += 2)
            spell_bytes(out,
                        &(uint8_t){(uint8_t)strtol((char[]){word[at], word[at + 1], 0}, 0, 16)}, 1);
        break;
    case 'i': spell_u32(out, (uint32_t)strtoll(word + 1, NULL, 0)); break;
    case 'l': spell_bytes(out, &(int64_t){strtoll(word + 1, NULL, 0)}, 8); break;
    case 'f': spell_bytes(out, &(float){strtof(word + 1, NULL)}, 4); break;
    case 'd': spell_bytes(out, &(double){strtod(word + 1, NULL)}, 8); break;
    default:
        if (word[0] >= 'A')
            spell_name(out, word, size);
        else
            spell_counter(out, strtoll(word, NULL, 0));
    }
}

/* Spells up to one of the characters of ":|)", or the end, and returns that place. */
static const char *spell_phrase(spelling *out, const char *at)
{
    spell_bytes(out, NULL, 0);
    while (at += strspn(at, " "), !strchr(":|)", *at)) {
        const char *word = at;
        at += *at == '\'' ? strcspn(at + 1, "'") + 2 : strcspn(at, " *:|)");
        char *end = (char *)at;
        for (long times = *at == '*' ? strtol(at + 1, &end, 0) : 1; times; times--)
            spell_word(out, word, (size_t)(at - word));
        at = end;
    }
    return at;
}

void spell(spelling *out, const char *words)
{
    require(!*spell_phrase(out, words));
}

static tcb_type parse_type(const char *text, size_t size)
{
    char line[48] = "c ";
    strncat(line, text, size);
    tcb_schema *schema;
    assert_ok(tcb_schema_parse(line, strlen(line), NULL, &schema, &test_error));
    tcb_type type = tcb_schema_fields(schema)->type;
    tcb_schema_free(schema);
    return type;
}

/* Spells a descriptor from its wire up to its length, and returns the place after the encoding. */
static const char *spell_descriptor(spelling *out, uint32_t version, const char *at)
{
    spelling shape = {0};
    at += strspn(at, " ");
    if (*at == '(') {
        at = spell_phrase(&shape, at + 1) + 1;
    } else {
        tcb_type type = parse_type(at, strcspn(at, " "));
        unsigned kind = !type.array ? 0 : type.fixed_length || version == 107 ? 1 : 2;
        uint8_t wire = (uint8_t)(type.element | kind << 4 | (unsigned)type.nullable << 6 |
                                 (unsigned)type.element_nullable << 7);
        spell_bytes(&shape, &wire, 1);
        if (version != 107)
            spell_counter(&shape, type.array ? type.fixed_length : 1);
        at += strcspn(at, " ");
    }
    spell_bytes(out, shape.data, 1);
    at = spell_phrase(out, at);
    spell_bytes(out, shape.data + 1, shape.size - 1);
    free(shape.data);
    return at;
}

/* Frees the descriptors and the blocks. */
static spelling join(uint32_t version, size_t rows, int count, spelling descriptors,
                     spelling blocks)
{
    spelling out = {0};
    spell(&out, version >= 106 ? "x54434200" : "");
    spell_u32(&out, version);
    spell(&out, version >= 106 ? "x00*30 x54434200" : "x00");
    spell_counter(&out, (int64_t)rows);
    spell_counter(&out, count);
    spell_bytes(&out, descriptors.data, descriptors.size);
    out.marked = blocks.marked;
    out.mark = out.size + blocks.mark;
    spell_bytes(&out, blocks.data, blocks.size);
    free(descriptors.data);
    free(blocks.data);
    out.data = realloc(out.data, out.capacity = out.size);
    require(out.data);
    return out;
}

spelling spell_table(uint32_t version, size_t rows, const char *columns)
{
    spelling descriptors = {0}, blocks = {0};
    int count = 0;
    for (const char *at = columns; *at; at += *at == '|') {
        spell_counter(&descriptors, ++count);
        at = spell_descriptor(&descriptors, version, at);
        require(*at == ':');
        size_t start = blocks.size;
        at = spell_phrase(&blocks, at + 1);
        spell_u32(&descriptors, (uint32_t)(blocks.size - start));
    }
    return join(version, rows, count, descriptors, blocks);
}

spelling spell_table_around(size_t rows, const char *type_and_encoding, spelling block)
{
    spelling descriptor = {0};
    spell_counter(&descriptor, 1);
    spell_descriptor(&descriptor, 106, type_and_encoding);
    spell_u32(&descriptor, (uint32_t)block.size);
    return join(106, rows, 1, descriptor, block);
}
