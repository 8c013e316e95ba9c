#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report.h"

const option_spec option_specs[OPTION_COUNT] = {
    [OPTION_JSON] = {"json", NULL, GROUP_INFO, false, "print JSON instead of text"},
    [OPTION_PRINT_SCHEMA] = {"print-schema", NULL, GROUP_INFO, false,
                             "print the columns as a schema file"},

    [OPTION_ROWS] = {"rows", "FIRST:END", GROUP_ROWS, false,
                     "only these rows, counted from 0 and without END; either may be left out, "
                     "and a negative one counts from the end"},
    [OPTION_WHERE] = {"where", "COL=VALUE", GROUP_ROWS, true,
                      "only rows where this holds; the other signs are != < <= > >= and ^= "
                      "(starts with)"},
    [OPTION_PRESENT] = {"present", "COL", GROUP_ROWS, true, "only rows where COL has a value"},
    [OPTION_ABSENT] = {"absent", "COL", GROUP_ROWS, true, "only rows where COL has none"},
    [OPTION_COLUMNS] = {"columns", "COL,...", GROUP_COLUMNS, true,
                        "only these columns, in this order"},
    [OPTION_OUTPUT_FORMAT] = {"format", "table|jsonl|json|csv", GROUP_PRINTING, false,
                              "by default a table on a terminal, and jsonl otherwise"},
    [OPTION_EXACT_OUTPUT] = {"exact", NULL, GROUP_PRINTING, false,
                             "in CSV, put no apostrophe before text that a spreadsheet would run"},
    [OPTION_NEAREST] = {"nearest", NULL, GROUP_GET, false,
                        "with COL<=VALUE or COL>=VALUE, the rows of the nearest key"},

    [OPTION_INPUT_FORMAT] = {"format", "csv|tsv|json|jsonl", GROUP_IMPORT, false,
                             "the input's format, if its name or contents do not tell"},
    [OPTION_SEPARATOR] = {"separator", "CHAR", GROUP_IMPORT, false,
                          "the character between fields, if the header does not tell"},
    [OPTION_HEADER_LINE] = {"header-line", "N", GROUP_IMPORT, false,
                            "the line, from 1, that has the names, if it is not found"},
    [OPTION_NO_HEADER] = {"no-header", NULL, GROUP_IMPORT, false,
                          "the first line is a row; the columns are c1, c2... or the schema's"},
    [OPTION_SKIP_FOOTER] = {"skip-footer", "N", GROUP_IMPORT, false, "leave out the last N lines"},
    [OPTION_QUOTE] = {"quote", "none|double", GROUP_IMPORT, false,
                      "whether quotes are text, or may enclose a field"},
    [OPTION_ESCAPE] = {"escape", "none|backslash", GROUP_IMPORT, false,
                       "read \\t, \\n, \\\\, \\\" and \\N as databases write them"},
    [OPTION_ROWS_AT] = {"rows-at", "PATH", GROUP_IMPORT, false,
                        "the member of a JSON document that holds the rows, such as data.items"},
    [OPTION_ENCODING] = {"encoding", "NAME", GROUP_IMPORT, false,
                         "the input's text encoding, as iconv names it; UTF-8 by default"},
    [OPTION_TYPE] = {"type", "COL=TYPE", GROUP_IMPORT, true,
                     "declare one column's type, and infer the others"},
    [OPTION_DECIMAL] = {"decimal", ".|,", GROUP_IMPORT, false,
                        "the decimal mark; the other one then groups thousands"},
    [OPTION_NULL] = {"null", "WORD", GROUP_IMPORT, true, "read this word as an absent value"},
    [OPTION_DATE_ORDER] = {"date-order", "dmy|mdy", GROUP_IMPORT, false,
                           "how to read a date such as 03/04/2020"},
    [OPTION_EXACT_INPUT] = {"exact", NULL, GROUP_IMPORT, false,
                            "keep the apostrophe that guards a formula"},

    [OPTION_NO_INDEX] = {"no-index", NULL, GROUP_CONVERT, false, "drop the input's key indexes"},

    [OPTION_LANG] = {"lang", "c|cpp|csharp", GROUP_GEN, false, "the language to write"},
    [OPTION_NAME] = {"name", "NAME", GROUP_GEN, false,
                     "the namespace, or in C the prefix; by default SOURCE's stem and \"db\""},

    [OPTION_BY] = {"by", "COL,...", GROUP_DIFF, false, "match rows by these columns"},
    [OPTION_GIT] = {"git", NULL, GROUP_DIFF, false,
                    "take the operands that git gives a diff command; differences are status 0"},
    [OPTION_TEXTCONV] = {"textconv", NULL, GROUP_DIFF, false,
                         "print all of one file as added lines, for git to compare"},

    [OPTION_SCHEMA] = {"schema", "FILE", GROUP_SCHEMA, false,
                       "names and types, from a schema file or the exporter's baseline JSON"},
    [OPTION_TABLE] = {"table", "NAME", GROUP_SCHEMA, false,
                      "the table within a pack or a baseline; by default the file's stem"},
    [OPTION_ACCEPT_102] = {"accept-102", NULL, GROUP_READING, false, "read version 102 too"},
    [OPTION_KEY_FILE] = {"key-file", "FILE", GROUP_READING, false,
                         "the key to decrypt with; by default the variable TCB_KEY"},
    [OPTION_MAC_KEY_FILE] = {"mac-key-file", "FILE", GROUP_READING, false,
                             "the key to check the MAC with; by default the variable TCB_MAC_KEY"},
    [OPTION_MEMORY_LIMIT] =
        {"memory-limit", "SIZE", GROUP_READING | GROUP_WRITING, false,
         "the most memory to use, such as 512M or 4G; past it, writing spills to TMPDIR"},
    [OPTION_THREADS] = {"threads", "N", GROUP_READING | GROUP_WRITING, false,
                        "the threads to use; by default one for each core"},

    [OPTION_FORMAT_VERSION] = {"format-version", "103|106|107", GROUP_WRITING, false,
                               "the version to write"},
    [OPTION_LAYOUT] = {"layout", "fast|small|raw", GROUP_WRITING, false,
                       "fast to read (the default), the exporter's encodings, or aligned values"},
    [OPTION_BARE] = {"bare", NULL, GROUP_WRITING, false,
                     "write no names, checksums, directories or indexes"},
    [OPTION_INDEX] = {"index", "COL,...", GROUP_WRITING, true,
                      "store a key index over these columns"},
    [OPTION_UNIQUE] = {"unique", "COL,...", GROUP_WRITING, true,
                       "the same, and refuse a repeated key"},
    [OPTION_SORT_BY] = {"sort-by", "COL,...", GROUP_WRITING, false,
                        "order the rows by these columns, so that filters skip more"},
    [OPTION_SPLIT_ROWS] = {"split-rows", "N", GROUP_WRITING, false,
                           "write parts of at most N rows, which OUT lists"},
    [OPTION_APPEND] = {"append", NULL, GROUP_WRITING, false, "add the rows to OUT, as a new part"},
    [OPTION_ENCRYPT_WITH] = {"encrypt-with", "KEYFILE", GROUP_WRITING | GROUP_SEALING, false,
                             "encrypt the output with this key"},
    [OPTION_SIGN_WITH] = {"sign-with", "KEYFILE", GROUP_WRITING | GROUP_SEALING, false,
                          "give the output a MAC with this key"},
    [OPTION_NO_ENCRYPT] = {"no-encrypt", NULL, GROUP_WRITING | GROUP_SEALING, false,
                           "do not encrypt, though the input or the file replaced is"},
    [OPTION_NO_SIGN] = {"no-sign", NULL, GROUP_WRITING | GROUP_SEALING, false,
                        "write no MAC, though the input or the file replaced has one"},

    [OPTION_HELP] = {"help", NULL, GROUP_HELP, false, "print this help"},
};

/* getopt_long() gives an option's id plus this, which is clear of every short option. */
enum { LONG_OPTION_BASE = 256, OPERAND = 1 };

static void append_word(word_list *list, const char *word)
{
    list->words = reallocate((void *)list->words, list->count + 1, sizeof word);
    list->words[list->count++] = word;
}

static int choice_position(const char *choices, const char *word)
{
    for (int position = 0; *choices; position++) {
        size_t size = strcspn(choices, "|");
        if (size == strlen(word) && memcmp(choices, word, size) == 0)
            return position;
        choices += size + (choices[size] == '|');
    }
    return -1;
}

static void take_option(arguments *args, option_id id, const char *value)
{
    const option_spec *spec = &option_specs[id];
    if (spec->value && !spec->repeats && option_given(args, id))
        usage_error("--%s is given twice", spec->name);
    if (spec->value && strchr(spec->value, '|') && choice_position(spec->value, value) < 0)
        usage_error("--%s takes %s, not \"%s\"", spec->name, spec->value, value);
    append_word(&args->options[id], value);
}

/* Abbreviations are refused: `--key SECRET` must not be taken, and echoed, as --key-file. */
static void refuse_unless_spelled_out(const char *word, int found)
{
    int size = (int)strcspn(word, "=");
    int code = found == ':' || found == '?' ? optopt : found;
    const char *name = code >= LONG_OPTION_BASE ? option_specs[code - LONG_OPTION_BASE].name : NULL;
    if (!name || (size_t)size != strlen("--") + strlen(name))
        usage_error("unknown option %.*s", size, word);
    if (found != code)
        usage_error("--%s %s", name, found == ':' ? "needs a value" : "takes no value");
}

void parse_arguments(int argc, char **argv, unsigned groups, arguments *args)
{
    struct option known[OPTION_COUNT + 1] = {{0}};
    for (int id = 0, count = 0; id < OPTION_COUNT; id++) {
        const option_spec *spec = &option_specs[id];
        if (spec->group & (groups | GROUP_HELP))
            known[count++] =
                (struct option){spec->name, spec->value ? required_argument : no_argument, NULL,
                                LONG_OPTION_BASE + id};
    }
    *args = (arguments){0};
    opterr = 0;
    for (int at = optind, found; (found = getopt_long(argc, argv, "-:h", known, NULL)) != -1;
         at = optind) {
        if (found == OPERAND) {
            append_word(&args->operands, optarg);
        } else if (found == 'h') {
            take_option(args, OPTION_HELP, "");
        } else {
            refuse_unless_spelled_out(argv[at], found);
            take_option(args, (option_id)(found - LONG_OPTION_BASE), optarg ? optarg : "");
        }
    }
    while (optind < argc)
        append_word(&args->operands, argv[optind++]);
}

void free_arguments(arguments *args)
{
    free((void *)args->operands.words);
    for (size_t id = 0; id < OPTION_COUNT; id++)
        free((void *)args->options[id].words);
}

bool option_given(const arguments *args, option_id id)
{
    return args->options[id].count > 0;
}

const char *option_text(const arguments *args, option_id id)
{
    return option_given(args, id) ? args->options[id].words[0] : NULL;
}

int option_choice(const arguments *args, option_id id, int fallback)
{
    const char *word = option_text(args, id);
    return word ? choice_position(option_specs[id].value, word) : fallback;
}

/* What "", "K", "Mb" or "GiB" multiplies by, or 0 for any other text. */
static uint64_t suffix_scale(const char *suffix, uint64_t thousand)
{
    if (!*suffix)
        return 1;
    const char *rest = suffix + 1;
    if (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0)
        return 0;
    uint64_t scale = 1;
    for (const char *letters = "KkMmGgTt"; *letters; letters += 2) {
        scale *= thousand;
        if (*suffix == letters[0] || *suffix == letters[1])
            return scale;
    }
    return 0;
}

uint64_t option_number(const arguments *args, option_id id, uint64_t most)
{
    const option_spec *spec = &option_specs[id];
    const char *text = option_text(args, id);
    if (!text)
        return 0;
    char *suffix;
    errno = 0;
    uint64_t number = strtoull(text, &suffix, 10);
    uint64_t scale = suffix_scale(suffix, strcmp(spec->value, "SIZE") == 0 ? 1024 : 1000);
    if (*text < '0' || *text > '9' || errno || !number || !scale || number > most / scale)
        usage_error("--%s takes a whole number from 1 to %" PRIu64
                    ", perhaps with K, M or G, not \"%s\"",
                    spec->name, most, text);
    return number * scale;
}
