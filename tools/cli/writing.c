#include "cli/writing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/columns.h"
#include "cli/files.h"
#include "cli/reading.h"
#include "cli/secrets.h"

static bool has_text_extension(const char *path)
{
    static const char *const extensions[] = {".csv",    ".tsv",    ".json", ".jsonl",
                                             ".ndjson", ".schema", ".key"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return true;
    return false;
}

void refuse_mistaken_output(const arguments *args, const char *path)
{
    static const option_id precious[] = {OPTION_SCHEMA, OPTION_KEY_FILE, OPTION_MAC_KEY_FILE,
                                         OPTION_ENCRYPT_WITH, OPTION_SIGN_WITH};
    for (size_t i = 0; i < COUNT_OF(precious); i++)
        if (option_given(args, precious[i]) && is_same_file(option_text(args, precious[i]), path))
            usage_error("%s: the output would replace the file of --%s", path,
                        option_specs[precious[i]].name);
    /* Otherwise `tcb import *.csv` would write the first file's table over the second. */
    if (has_text_extension(path) && !is_same_file(args->operands.words[0], path))
        usage_error("%s: the output is a TCB file, so give it a name such as NAME.tcb; "
                    "`tcb cat` prints text",
                    path);
}

static void refuse_both(const arguments *args, option_id one, option_id other)
{
    if (option_given(args, one) && option_given(args, other))
        usage_error("--%s contradicts --%s", option_specs[one].name, option_specs[other].name);
}

static void refuse_contradictions(const arguments *args, const tcb_writer_options *options,
                                  const char *path)
{
    if (options->bare && option_given(args, OPTION_INDEX))
        usage_error("--index needs extension columns, which --bare leaves out");
    if (is_standard_stream(path) && (options->part_rows || options->append))
        usage_error("--%s writes files, so it needs a name for them",
                    options->append ? "append" : "split-rows");
    refuse_both(args, OPTION_NO_ENCRYPT, OPTION_ENCRYPT_WITH);
    refuse_both(args, OPTION_NO_SIGN, OPTION_SIGN_WITH);
    if (options->version == 103 &&
        (option_given(args, OPTION_ENCRYPT_WITH) || option_given(args, OPTION_SIGN_WITH)))
        usage_error("version 103 cannot be encrypted or signed; use 106 or 107");
    if (is_standard_stream(path) && output_is_terminal())
        usage_error("a table is not for a terminal; name a file or redirect the output");
    refuse_mistaken_output(args, path);
}

bool writing_load(writing *settings, const arguments *args)
{
    *settings = (writing){.args = args};
    tcb_writer_options *options = &settings->options;
    const char *version = option_text(args, OPTION_FORMAT_VERSION);
    options->version = version ? (uint32_t)strtoul(version, NULL, 10) : 0;
    options->layout = (tcb_layout)option_choice(args, OPTION_LAYOUT, TCB_LAYOUT_FAST);
    options->bare = option_given(args, OPTION_BARE);
    options->memory_limit = option_number(args, OPTION_MEMORY_LIMIT, INT64_MAX);
    options->part_rows = option_number(args, OPTION_SPLIT_ROWS, TCB_MAX_ROWS);
    options->append = option_given(args, OPTION_APPEND);
    options->threads = chosen_threads(args);
    options->may_drop_encryption = option_given(args, OPTION_NO_ENCRYPT);
    options->may_drop_mac = option_given(args, OPTION_NO_SIGN);
    options->crypto = crypto_functions();
    const char *path = args->operands.words[1];
    refuse_contradictions(args, options, path);

    const char *key_path = option_text(args, OPTION_ENCRYPT_WITH);
    const char *mac_key_path = option_text(args, OPTION_SIGN_WITH);
    options->encryption_key = key_path ? settings->encryption_key : NULL;
    options->mac_key = mac_key_path ? settings->mac_key : NULL;
    return (!key_path || read_key_file(key_path, settings->encryption_key)) &&
           (!mac_key_path || read_key_file(mac_key_path, settings->mac_key));
}

static bool keeps_seals_of_output(const writing *settings)
{
    const char *path = settings->args->operands.words[1];
    tcb_error error;
    return is_standard_stream(path) ||
           succeeded(tcb_writer_check_path(&settings->options, path, &error), path, &error);
}

bool writing_check_output(const writing *settings)
{
    const char *path = settings->args->operands.words[1];
    if (is_pack_file(path, settings->options.encryption_key))
        return FAIL(path, "this is a pack, and one table would replace them all");
    return keeps_seals_of_output(settings);
}

bool writing_start(writing *settings, const arguments *args)
{
    return writing_load(settings, args) && writing_check_output(settings);
}

bool writing_start_pack(writing *settings, const arguments *args)
{
    return writing_load(settings, args) && keeps_seals_of_output(settings);
}

void writing_end(writing *settings)
{
    explicit_bzero(settings, sizeof *settings);
}

typedef struct field_list {
    const tcb_field *fields;
    size_t count;
} field_list;

/* The count if there is none. */
static size_t field_position(const field_list *list, const char *name)
{
    char *end = NULL;
    long long tag = name[0] == 'c' ? strtoll(name + 1, &end, 10) : 0;
    size_t at = 0;
    for (; at < list->count; at++) {
        const tcb_field *field = &list->fields[at];
        long long own_tag = field->tag ? field->tag : (long long)at + 1;
        if (field->name ? strcmp(field->name, name) == 0 : tag == own_tag && !*end)
            break;
    }
    return at;
}

static bool has_field(const void *context, const char *name)
{
    const field_list *list = context;
    return field_position(list, name) < list->count;
}

typedef tcb_status key_declarer(tcb_writer *writer, const size_t *columns, size_t count,
                                tcb_error *error);

static bool declare_key(tcb_writer *writer, key_declarer *declare, const char *option,
                        const field_list *list, const char *names, const char *path)
{
    size_t positions[TCB_MAX_KEY_COLUMNS];
    size_t count = 0;
    for (const char *rest = names; rest; count++) {
        if (count == TCB_MAX_KEY_COLUMNS)
            return FAIL(path, "--%s is over the limit of %d columns", option, TCB_MAX_KEY_COLUMNS);
        char *name = take_listed_name(&rest, has_field, list);
        positions[count] = field_position(list, name);
        if (positions[count] == list->count)
            usage_error("%s: there is no column \"%s\" for --%s", shown_path(path), name, option);
        free(name);
    }
    tcb_error error;
    return succeeded(declare(writer, positions, count, &error), path, &error);
}

bool writing_add_indexes(const writing *settings, tcb_writer *writer, const tcb_field *fields,
                         size_t count, const char *path)
{
    static const struct {
        option_id option;
        key_declarer *declare;
    } kinds[] = {{OPTION_INDEX, tcb_writer_add_index},
                 {OPTION_UNIQUE, tcb_writer_add_unique},
                 {OPTION_SORT_BY, tcb_writer_sort_by}};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        word_list keys = settings->args->options[kinds[kind].option];
        for (size_t i = 0; i < keys.count; i++)
            if (!declare_key(writer, kinds[kind].declare, option_specs[kinds[kind].option].name,
                             &(field_list){fields, count}, keys.words[i], path))
                return false;
    }
    return true;
}

bool writing_finish(tcb_writer *writer, const char *path)
{
    tcb_error error;
    if (!is_standard_stream(path))
        return succeeded(tcb_writer_finish(writer, path, &error), path, &error);
    tcb_status status = tcb_writer_finish_fd(writer, fileno(stdout), &error);
    /* A reader that has seen enough is no failure, as for any other output. */
    return (status == TCB_ERR_IO && error.system_error == EPIPE) ||
           succeeded(status, "standard output", &error);
}
