#include "cli/writing.h"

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

static void refuse_contradictions(const arguments *args, const tcb_writer_options *options,
                                  const char *path)
{
    if (options->bare && option_given(args, OPTION_INDEX))
        usage_error("--index needs extension columns, which --bare leaves out");
    if (options->version == 103 &&
        (option_given(args, OPTION_ENCRYPT_WITH) || option_given(args, OPTION_SIGN_WITH)))
        usage_error("version 103 cannot be encrypted or signed; use 106 or 107");
    if (is_standard_stream(path) && output_is_terminal())
        usage_error("a table is not for a terminal; name a file or redirect the output");
    refuse_mistaken_output(args, path);
}

bool writing_start_pack(writing *settings, const arguments *args)
{
    *settings = (writing){.args = args};
    tcb_writer_options *options = &settings->options;
    const char *version = option_text(args, OPTION_FORMAT_VERSION);
    options->version = version ? (uint32_t)strtoul(version, NULL, 10) : 0;
    options->layout = (tcb_layout)option_choice(args, OPTION_LAYOUT, TCB_LAYOUT_FAST);
    options->bare = option_given(args, OPTION_BARE);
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

bool writing_start(writing *settings, const arguments *args)
{
    const char *path = args->operands.words[1];
    return writing_start_pack(settings, args) &&
           (!is_pack_file(path) ||
            FAIL(path, "this is a pack, and one table would replace them all"));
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

static bool add_index(tcb_writer *writer, const field_list *list, const char *names,
                      const char *path)
{
    size_t positions[TCB_MAX_KEY_COLUMNS];
    size_t count = 0;
    for (const char *rest = names; rest; count++) {
        if (count == TCB_MAX_KEY_COLUMNS)
            return FAIL(path, "--index is over the limit of %d columns", TCB_MAX_KEY_COLUMNS);
        char *name = take_listed_name(&rest, has_field, list);
        positions[count] = field_position(list, name);
        if (positions[count] == list->count)
            usage_error("%s: there is no column \"%s\" for --index", shown_path(path), name);
        free(name);
    }
    tcb_error error;
    return succeeded(tcb_writer_add_index(writer, positions, count, &error), path, &error);
}

bool writing_add_indexes(const writing *settings, tcb_writer *writer, const tcb_field *fields,
                         size_t count, const char *path)
{
    word_list indexes = settings->args->options[OPTION_INDEX];
    for (size_t i = 0; i < indexes.count; i++)
        if (!add_index(writer, &(field_list){fields, count}, indexes.words[i], path))
            return false;
    return true;
}

bool writing_finish(tcb_writer *writer, const char *path)
{
    tcb_error error;
    if (!is_standard_stream(path))
        return succeeded(tcb_writer_finish(writer, path, &error), path, &error);
    const uint8_t *bytes;
    size_t size;
    if (!succeeded(tcb_writer_finish_memory(writer, &bytes, &size, &error), "standard output",
                   &error))
        return false;
    put_bytes(&standard_output, bytes, size);
    return true;
}
