/* tcb import: its options, its progress line and its outputs. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/report.h"
#include "cli/schema_file.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "import/import.h"
#include "text/slice.h"

/* One line on a terminal, which appears only once the work has taken a while. */
typedef struct progress {
    const char *path;
    uint64_t total_bytes; /* or 0 for a pipe */
    bool is_wanted, is_shown;
    double next_time;
} progress;

static const double progress_interval = 0.1;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void clear_progress(progress *meter)
{
    if (meter->is_shown)
        (void)fputs("\r\033[K", stderr);
    meter->is_shown = false;
}

static bool is_progress_due(progress *meter)
{
    if (!meter->is_wanted || seconds_now() < meter->next_time)
        return false;
    meter->next_time = seconds_now() + progress_interval;
    return meter->is_shown = true;
}

static void show_reading(void *context, uint64_t bytes, size_t rows)
{
    progress *meter = context;
    if (!is_progress_due(meter))
        return;
    if (bytes <= meter->total_bytes && bytes > 0)
        (void)fprintf(stderr, "\r\033[Kreading: %d%%, %zu rows",
                      (int)(100 * bytes / meter->total_bytes), rows);
    else
        (void)fprintf(stderr, "\r\033[Kreading: %.0f MB, %zu rows", (double)bytes / 1e6, rows);
}

static void show_message(void *context, const char *message)
{
    progress *meter = context;
    clear_progress(meter);
    report(meter->path, "%s", message);
}

static import_format choose_format(const arguments *args, const char *path)
{
    static const struct {
        const char *name;
        import_format format;
    } formats[] = {{"csv", IMPORT_CSV},   {"tsv", IMPORT_TSV},    {"tab", IMPORT_TSV},
                   {"json", IMPORT_JSON}, {"jsonl", IMPORT_JSON}, {"ndjson", IMPORT_JSON}};
    const char *name = option_text(args, OPTION_INPUT_FORMAT), *dot = strrchr(path, '.');
    if (!name)
        name = dot ? dot + 1 : "";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (is_word(string_of(name), formats[i].name))
            return formats[i].format;
    return IMPORT_DETECT;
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
    return text[0];
}

static import_options choose_options(const arguments *args, progress *meter)
{
    const char *encoding = option_text(args, OPTION_ENCODING);
    if (encoding && (!encoding[0] || strchr(encoding, '/')))
        usage_error("--encoding takes the name of an encoding, such as windows-1252");
    return (import_options){
        .format = choose_format(args, meter->path),
        .separator = choose_separator(args),
        .header_line = (size_t)option_number(args, OPTION_HEADER_LINE, TCB_MAX_ROWS),
        .encoding = encoding,
        .null_words = args->options[OPTION_NULL].words,
        .null_word_count = args->options[OPTION_NULL].count,
        .date_order = (date_order)(option_choice(args, OPTION_DATE_ORDER, -1) + ORDER_DAY_FIRST),
        .exact = option_given(args, OPTION_EXACT_INPUT),
        .row_limit = option_given(args, OPTION_SPLIT_ROWS) ? 0 : TCB_MAX_ROWS,
        .on_message = show_message,
        .on_progress = show_reading,
        .context = meter};
}

static draft *read_input(const import_options *options, progress *meter)
{
    FILE *file = strcmp(meter->path, "-") == 0 ? stdin : fopen(meter->path, "rb");
    if (!file) {
        report(meter->path, "cannot be opened: %s", strerror(errno));
        return NULL;
    }
    struct stat about;
    if (fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode))
        meter->total_bytes = (uint64_t)about.st_size;
    draft *table = import_read(file, options);
    if (file != stdin)
        (void)fclose(file);
    clear_progress(meter);
    return table;
}

static bool write_rows(draft *table, size_t rows, const writing *settings, const char *path,
                       progress *meter)
{
    /* The cursor stays at the start, so that any message of the writer's covers this. */
    if (meter->is_wanted && (is_progress_due(meter) || rows >= 1000000)) {
        meter->is_shown = true;
        (void)fprintf(stderr, "\r\033[Kwriting %zu rows\r", rows);
    }
    size_t count;
    const tcb_field *fields = import_fields(table, &count);
    tcb_writer *writer = NULL;
    tcb_error error = {0};
    bool done = succeeded(tcb_writer_open(&settings->options, &writer, &error), path, &error) &&
                succeeded(import_write(table, rows, writer, &error), path, &error) &&
                writing_add_indexes(settings, writer, fields, count, path) &&
                writing_finish(writer, path);
    tcb_writer_close(writer);
    clear_progress(meter);
    return done;
}

/* big.tcb becomes big-0001.tcb, with enough digits for the names to sort in order. */
static char *part_path(const char *path, size_t number, size_t part_count)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);
    int digits = snprintf(NULL, 0, "%04zu", part_count);
    return allocate_text("%.*s-%0*zu%s", (int)(extension - path), path, digits, number, extension);
}

static bool write_parts(draft *table, size_t part_rows, const writing *settings, const char *path,
                        progress *meter)
{
    size_t rows = import_row_count(table), part_count = rows ? (rows - 1) / part_rows + 1 : 1;
    char *surplus = part_path(path, part_count + 1, part_count);
    bool done = access(surplus, F_OK) != 0 ||
                FAIL(surplus,
                     "would pass for a part of this table, which has only %zu; remove the "
                     "old parts, or choose another name",
                     part_count);
    free(surplus);
    for (size_t number = 1; done && number <= part_count; number++, rows -= part_rows) {
        char *part = part_path(path, number, part_count);
        done = write_rows(table, rows < part_rows ? rows : part_rows, settings, part, meter);
        free(part);
    }
    return done;
}

bool run_import(const arguments *args)
{
    const char *out = args->operands.words[1];
    progress meter = {.path = args->operands.words[0],
                      .is_wanted = isatty(STDERR_FILENO),
                      .next_time = seconds_now() + progress_interval};
    import_options options = choose_options(args, &meter);
    size_t part_rows = (size_t)option_number(args, OPTION_SPLIT_ROWS, TCB_MAX_ROWS);
    if (part_rows && strcmp(out, "-") == 0)
        usage_error("--split-rows writes files, so it needs a name for them");

    writing settings;
    schema_file declared = {0};
    draft *table = NULL;
    if (writing_start(&settings, args) &&
        load_schema_file(args, strcmp(meter.path, "-") == 0 ? out : meter.path, &declared)) {
        options.schema = declared.schema;
        options.infer_absence = declared.is_baseline;
        if (!settings.options.version)
            settings.options.version = declared.format_version;
        table = read_input(&options, &meter);
    }
    bool done =
        table && (part_rows ? write_parts(table, part_rows, &settings, out, &meter)
                            : write_rows(table, import_row_count(table), &settings, out, &meter));
    import_free(table);
    tcb_schema_free(declared.schema);
    writing_end(&settings);
    return done;
}
