/* The command line. Every option is a line of one table, which parsing and --help both read. */
#ifndef TOOLS_CLI_OPTIONS_H
#define TOOLS_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum option_id {
    OPTION_JSON,
    OPTION_PRINT_SCHEMA,

    OPTION_ROWS,
    OPTION_WHERE,
    OPTION_PRESENT,
    OPTION_ABSENT,
    OPTION_COLUMNS,
    OPTION_OUTPUT_FORMAT,
    OPTION_EXACT_OUTPUT,
    OPTION_NEAREST,

    OPTION_INPUT_FORMAT,
    OPTION_SEPARATOR,
    OPTION_HEADER_LINE,
    OPTION_NO_HEADER,
    OPTION_SKIP_FOOTER,
    OPTION_QUOTE,
    OPTION_ESCAPE,
    OPTION_ROWS_AT,
    OPTION_ENCODING,
    OPTION_TYPE,
    OPTION_DECIMAL,
    OPTION_NULL,
    OPTION_DATE_ORDER,
    OPTION_EXACT_INPUT,

    OPTION_NO_INDEX,

    OPTION_LANG,
    OPTION_NAME,

    OPTION_BY,
    OPTION_GIT,
    OPTION_TEXTCONV,

    OPTION_SCHEMA,
    OPTION_TABLE,
    OPTION_ACCEPT_102,
    OPTION_KEY_FILE,
    OPTION_MAC_KEY_FILE,
    OPTION_MEMORY_LIMIT,
    OPTION_THREADS,

    OPTION_FORMAT_VERSION,
    OPTION_LAYOUT,
    OPTION_BARE,
    OPTION_INDEX,
    OPTION_UNIQUE,
    OPTION_SORT_BY,
    OPTION_SPLIT_ROWS,
    OPTION_APPEND,
    OPTION_ENCRYPT_WITH,
    OPTION_SIGN_WITH,
    OPTION_NO_ENCRYPT,
    OPTION_NO_SIGN,

    OPTION_HELP,
    OPTION_COUNT
} option_id;

/* A command takes the options of some groups. Options of two groups may share a name. */
typedef enum option_group {
    GROUP_INFO = 1 << 0,
    GROUP_ROWS = 1 << 1,
    GROUP_COLUMNS = 1 << 2,
    GROUP_PRINTING = 1 << 3,
    GROUP_IMPORT = 1 << 4,
    GROUP_CONVERT = 1 << 5,
    GROUP_SCHEMA = 1 << 6,
    GROUP_READING = 1 << 7,
    GROUP_WRITING = 1 << 8,
    GROUP_HELP = 1 << 9,
    GROUP_GET = 1 << 12,
    GROUP_SEALING = 1 << 13, /* what a pack takes of GROUP_WRITING */
    GROUP_DIFF = 1 << 14,
    GROUP_GEN = 1 << 15
} option_group;

typedef struct option_spec {
    const char *name;
    const char *value; /* NULL for a flag; "a|b|c" allows only those words */
    option_group group;
    bool repeats;
    const char *help;
} option_spec;

extern const option_spec option_specs[OPTION_COUNT];

typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

typedef struct arguments {
    word_list operands;
    word_list options[OPTION_COUNT]; /* each option's values in order; "" for a flag */
} arguments;

/* argv[0] is the command's name. Here and below, wrong usage ends the program with status 2. */
void parse_arguments(int argc, char **argv, unsigned groups, arguments *args);
void free_arguments(arguments *args);

bool option_given(const arguments *args, option_id id);

/* NULL if it was not given. */
const char *option_text(const arguments *args, option_id id);

/* The position of the word among the option's "a|b|c", or `fallback` if it was not given. */
int option_choice(const arguments *args, option_id id, int fallback);

/* A whole number from 1 to `most`, perhaps with K, M or G (powers of 1024 for a SIZE, else of
 * 1000). 0 if it was not given. */
uint64_t option_number(const arguments *args, option_id id, uint64_t most);

#endif
