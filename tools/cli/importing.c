#include "cli/importing.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <tcbmap/pages.h>
#include <time.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/report.h"
#include "text/slice.h"

#define DEFAULT_MEMORY_LIMIT (UINT64_C(1) << 30)

static const double progress_interval = 0.1;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void importing_clear(importing *settings)
{
    if (settings->is_progress_shown)
        (void)fputs("\r\033[K", stderr);
    settings->is_progress_shown = false;
}

static bool is_progress_due(importing *settings)
{
    if (!settings->has_terminal || seconds_now() < settings->next_time)
        return false;
    settings->next_time = seconds_now() + progress_interval;
    return settings->is_progress_shown = true;
}

static void show_reading(void *context, uint64_t bytes, size_t rows)
{
    importing *settings = context;
    if (!is_progress_due(settings))
        return;
    if (bytes <= settings->total_bytes && bytes > 0)
        (void)fprintf(stderr, "\r\033[Kreading: %d%%, %zu rows",
                      (int)(100 * bytes / settings->total_bytes), rows);
    else
        (void)fprintf(stderr, "\r\033[Kreading: %.0f MB, %zu rows", (double)bytes / 1e6, rows);
}

void importing_show_writing(importing *settings, size_t rows)
{
    if (settings->has_terminal && (is_progress_due(settings) || rows >= 1000000)) {
        settings->is_progress_shown = true;
        (void)fprintf(stderr, "\r\033[Kwriting %zu rows\r", rows);
    }
}

static void show_message(void *context, const char *message)
{
    importing *settings = context;
    importing_clear(settings);
    report(settings->path, "%s", message);
}

static import_format format_named(const char *name)
{
    static const struct {
        const char *name;
        import_format format;
    } formats[] = {{"csv", IMPORT_CSV},          {"tsv", IMPORT_TSV},
                   {"tab", IMPORT_TSV},          {"json", IMPORT_JSON},
                   {"jsonl", IMPORT_JSON_LINES}, {"ndjson", IMPORT_JSON_LINES}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (is_word(string_of(name), formats[i].name))
            return formats[i].format;
    return IMPORT_DETECT;
}

import_format format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return format_named(dot ? dot + 1 : "");
}

static char choose_separator(const arguments *args)
{
    const char *text = option_text(args, OPTION_SEPARATOR);
    if (!text)
        return 0;
    if (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0)
        return '\t';
    if (strlen(text) != 1 || strchr("\"\r\n", text[0]) || (unsigned char)text[0] >= 0x80)
        usage_error("--separator takes one ASCII character other than a quote, or the word tab");
    if (text[0] == '\\' && option_given(args, OPTION_ESCAPE))
        usage_error("a backslash cannot be both --separator and --escape");
    return text[0];
}

/* A type has no =, so the last one ends the name. */
static tcb_field parse_type_option(const char *word)
{
    const char *sign = strrchr(word, '=');
    if (!sign || sign == word)
        usage_error("--type takes COL=TYPE, such as price=double, not \"%s\"", word);
    tcb_field field = {0};
    tcb_error error;
    if (tcb_type_parse(sign + 1, strlen(sign + 1), &field.type, &error) != TCB_OK)
        usage_error("--type %s: %s", word, error.message);
    field.name = allocate_text("%.*s", (int)(sign - word), word);
    return field;
}

static void choose_types(importing *settings)
{
    word_list words = settings->args->options[OPTION_TYPE];
    if (words.count && option_given(settings->args, OPTION_SCHEMA))
        usage_error("--schema declares every column, so --type cannot go with it");
    settings->options.types = settings->types = allocate(words.count, sizeof(tcb_field));
    for (size_t i = 0; i < words.count; i++) {
        settings->types[i] = parse_type_option(words.words[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(settings->types[earlier].name, settings->types[i].name) == 0)
                usage_error("--type is given twice for %s", settings->types[i].name);
    }
}

/* Unlike other counts, this one may be 0, for scripts. */
static size_t count_footer_lines(const arguments *args)
{
    const char *text = option_text(args, OPTION_SKIP_FOOTER);
    return text && strcmp(text, "0") == 0
               ? 0
               : (size_t)option_number(args, OPTION_SKIP_FOOTER, TCB_MAX_ROWS);
}

/* One huge page that proves slow to get costs more than all of them save on a small input. */
static bool is_small_file(const char *path)
{
    enum { SMALL_FILE_SIZE = 8 << 20 };
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size < SMALL_FILE_SIZE;
}

/* Staged values and the writer's are in memory together while the one is loaded into the other. The
 * eighth that neither gets is for the program, its stacks and what malloc wastes. */
static void share_memory(const char *path, import_options *options, tcb_writer_options *writer)
{
    uint64_t limit = writer->memory_limit;
    options->memory_limit = tcb_divide_up(limit ? limit : DEFAULT_MEMORY_LIMIT, 8) * 3;
    /* A row is in memory several times over: as text, as items and in the store. */
    options->longest_row = tcb_divide_up(limit, 16);
    writer->memory_limit = tcb_divide_up(limit, 2);
    /* That allocator keeps what is released, which a tight limit cannot afford. */
    if (!limit && !is_small_file(path))
        options->allocator = writer->allocator = tcb_huge_page_allocator();
}

void importing_start(importing *settings, const arguments *args, tcb_writer_options *writer)
{
    const char *encoding = option_text(args, OPTION_ENCODING);
    if (encoding && (!encoding[0] || strchr(encoding, '/')))
        usage_error("--encoding takes the name of an encoding, such as windows-1252");
    *settings = (importing){.args = args,
                            .has_terminal = isatty(STDERR_FILENO),
                            .next_time = seconds_now() + progress_interval};
    settings->options = (import_options){
        .encoding = encoding,
        .footer_lines = count_footer_lines(args),
        .rows_at = option_text(args, OPTION_ROWS_AT),
        .separator = choose_separator(args),
        .header_line = (size_t)option_number(args, OPTION_HEADER_LINE, TCB_MAX_ROWS),
        .no_header = option_given(args, OPTION_NO_HEADER),
        .quotes = (quote_rule)(option_choice(args, OPTION_QUOTE, -1) + QUOTES_NONE),
        .has_escapes = option_choice(args, OPTION_ESCAPE, 0) == 1,
        .decimal_mark = "\0.,"[option_choice(args, OPTION_DECIMAL, -1) + 1],
        .exact = option_given(args, OPTION_EXACT_INPUT),
        .null_words = args->options[OPTION_NULL].words,
        .null_word_count = args->options[OPTION_NULL].count,
        .date_order = (date_order)(option_choice(args, OPTION_DATE_ORDER, -1) + ORDER_DAY_FIRST),
        .threads = writer->threads,
        .crypto = writer->crypto,
        .encryption_key = writer->encryption_key,
        .on_message = show_message,
        .on_progress = show_reading,
        .context = settings};
    choose_types(settings);
    share_memory(args->operands.words[0], &settings->options, writer);
}

void importing_end(importing *settings)
{
    for (size_t i = 0; i < settings->args->options[OPTION_TYPE].count; i++)
        free((void *)settings->types[i].name);
    free(settings->types);
}

staged_table *importing_read(importing *settings, const char *path, const schema_file *declared)
{
    FILE *file = is_standard_stream(path) ? stdin : fopen(path, "rb");
    if (!file) {
        report(path, "cannot be opened: %s", strerror(errno));
        return NULL;
    }
    struct stat about;
    bool is_file = fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode);
    settings->total_bytes = is_file ? (uint64_t)about.st_size : 0;
    settings->path = path;
    const char *format = option_text(settings->args, OPTION_INPUT_FORMAT);
    settings->options.format = format ? format_named(format) : format_of_path(path);
    settings->options.schema = declared->schema;
    settings->options.type_count =
        declared->schema ? 0 : settings->args->options[OPTION_TYPE].count;
    settings->options.infer_absence = declared->is_baseline;
    staged_table *table = import_read(file, &settings->options);
    if (file != stdin)
        (void)fclose(file);
    importing_clear(settings);
    return table;
}

bool add_declared_constraints(const schema_file *declared, tcb_writer *writer, bool deferred,
                              const char *path)
{
    size_t count = 0;
    const tcb_constraint *all =
        declared->schema ? tcb_schema_constraints(declared->schema, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        tcb_constraint constraint = all[i];
        constraint.deferred = deferred && constraint.kind == TCB_CONSTRAINT_UNIQUE;
        tcb_error error;
        if (!succeeded(tcb_writer_add_constraint(writer, &constraint, &error), path, &error))
            return false;
    }
    return true;
}
