#include "gen/identifiers.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "cli/output.h"

/* C# allows 512 characters, and a finder's name and its parameters add to this. */
enum { LONGEST_IDENTIFIER = 200 };

static bool is_lower(uint32_t code)
{
    return code >= 'a' && code <= 'z';
}

static bool is_upper(uint32_t code)
{
    return code >= 'A' && code <= 'Z';
}

static bool is_ascii_digit(uint32_t code)
{
    return code >= '0' && code <= '9';
}

/* Letters that all three languages allow, and that normalisation (NFC) never changes. */
static bool is_foreign_letter(uint32_t code)
{
    static const uint32_t ranges[][2] = {
        {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x17F},    /* Latin */
        {0x391, 0x3A1},   {0x3A3, 0x3CE},   {0x400, 0x45F},   /* Greek, Cyrillic */
        {0x3041, 0x3094}, {0x30A1, 0x30FA}, {0x30FC, 0x30FC}, /* kana */
        {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}};                  /* Han, Hangul */
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

/* As at the B of "aB" and of "ABc". */
static bool case_starts_word(uint32_t before, uint32_t code, tcb_string rest)
{
    return is_upper(code) && (!is_upper(before) || (rest.size && is_lower((uint8_t)*rest.data)));
}

static void put_letter(output *text, uint32_t code, bool starts_word, letter_case style)
{
    char encoded[4];
    bool capital = starts_word && style == PASCAL_CASE;
    if (text->size ? starts_word && style == SNAKE_CASE : is_ascii_digit(code))
        put_char(text, '_');
    if (is_lower(code) || is_upper(code))
        put_char(text, (char)(capital ? code & ~0x20U : code | 0x20));
    else if (is_ascii_digit(code) || is_foreign_letter(code))
        put_bytes(text, encoded, tcb_utf8_encode(encoded, code));
    else
        put_formatted(text, "%c%04" PRIx32, capital ? 'U' : 'u', code);
}

char *make_identifier(const char *name, letter_case style)
{
    output text = {0};
    bool word_ended = true;
    uint32_t before = 0;
    for (tcb_string rest = string_of(name); rest.size && text.size < LONGEST_IDENTIFIER;) {
        uint32_t code = take_character(&rest);
        bool is_letter =
            is_lower(code) || is_upper(code) || is_ascii_digit(code) || is_foreign_letter(code);
        bool is_spelled_as_number = !is_letter && code >= 0x80 && !is_white_space(code);
        if (is_letter || is_spelled_as_number)
            put_letter(&text, code,
                       word_ended || !is_letter || case_starts_word(before, code, rest), style);
        word_ended = !is_letter;
        before = code;
    }
    if (!text.size)
        put_text(&text, style == PASCAL_CASE ? "Unnamed" : "unnamed");
    put_char(&text, '\0');
    return text.data;
}

bool is_listed(const char *word, const char *list)
{
    char *spaced = allocate_text(" %s ", word);
    bool listed = strstr(list, spaced) != NULL;
    free(spaced);
    return listed;
}

static int compare_identifiers(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Among equal identifiers, the claim that comes first keeps its own. */
static int compare_claims(const void *first, const void *second)
{
    const claim *a = *(claim *const *)first;
    const claim *b = *(claim *const *)second;
    int order = strcmp(a->identifier, b->identifier);
    if (!order)
        order = a->precedence - b->precedence;
    if (!order)
        order = (strcmp(a->name, a->identifier) != 0) - (strcmp(b->name, b->identifier) != 0);
    if (!order)
        order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

void grant_claims(claim *claims, size_t count, letter_case style, const char *reserved)
{
    claim **sorted = allocate(count, sizeof(claim *));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &claims[i];
        claims[i].identifier = make_identifier(claims[i].name, style);
    }
    qsort(sorted, count, sizeof(claim *), compare_claims);
    char **plain = allocate(count, sizeof *plain);
    for (size_t i = 0; i < count; i++)
        plain[i] = sorted[i]->identifier;

    /* Numbered identifiers differ from each other in their stem or their number, so only the plain
     * ones need searching. */
    for (size_t i = 0, number = 1; i < count; i++) {
        char **granted = &sorted[i]->identifier;
        if (!i || strcmp(plain[i - 1], plain[i]) != 0) {
            number = 1;
            *granted = allocate_text("%s%s", plain[i], is_listed(plain[i], reserved) ? "_" : "");
            continue;
        }
        *granted = NULL;
        do {
            free(*granted);
            *granted = allocate_text("%s_%zu", plain[i], ++number);
        } while (bsearch(granted, plain, count, sizeof *plain, compare_identifiers));
    }
    for (size_t i = 0; i < count; i++)
        free(plain[i]);
    free(plain);
    free(sorted);
}

void free_claims(claim *claims, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(claims[i].name);
        free(claims[i].identifier);
    }
    free(claims);
}
