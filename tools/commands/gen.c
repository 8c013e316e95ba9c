/* tcb gen: typed accessors for a table, a folder or a pack, as one source file. */
#include <stdlib.h>

#include "cli/files.h"
#include "commands/commands.h"
#include "gen/model.h"

/* Words of ASCII letters, digits and underscores, perhaps nested. */
static bool is_valid_name(const char *name, const language_spec *spec)
{
    static const char word_bytes[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const char *separator = spec->name_separator;
    for (;; name += strlen(separator)) {
        size_t size = strspn(name, word_bytes);
        char *word = allocate_text("%.*s", (int)size, name);
        bool valid = size && (*word < '0' || *word > '9') && !is_listed(word, spec->keywords);
        free(word);
        name += size;
        if (!valid || !separator || strncmp(name, separator, strlen(separator)) != 0)
            return valid && !*name;
    }
}

/* The default has a suffix, since "game" or "time" would meet the program's or libc's own names. */
static void set_name(template_node *root, const arguments *args, const language_spec *spec)
{
    const char *given = option_text(args, OPTION_NAME);
    char *stem = path_stem(args->operands.words[0]);
    char *words = allocate_text("%s db", stem);
    char *made = make_identifier(words, spec->member_case);
    node_set(root, "name", "%s", given ? given : made);
    char *guard = make_identifier(given ? given : made, SNAKE_CASE);
    node_set(root, "guard", "%s", guard);
    free(guard);
    free(made);
    free(words);
    free(stem);
}

static void print_code(const template_node *root, const language_spec *spec)
{
    output text = {0};
    for (const char *const *const *part = spec->templates; *part; part++)
        for (const char *const *line = *part; *line; line++)
            put_text(&text, *line);
    put_char(&text, '\0');
    expand_template(&standard_output, text.data, root);
    free(text.data);
}

static bool generate(const reading *settings, const tcb_catalog *catalog, language target)
{
    const arguments *args = settings->args;
    const char *path = args->operands.words[0];
    bool takes_all = catalog && !option_given(args, OPTION_TABLE);
    size_t count = takes_all ? tcb_catalog_count(catalog) : 1;
    if (!count)
        return FAIL(path, "there are no tables here; `tcb import` makes them from text");
    char *only_name = option_given(args, OPTION_TABLE)
                          ? allocate_text("%s", option_text(args, OPTION_TABLE))
                          : path_stem(path);
    named_table *tables = allocate(count, sizeof *tables);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        tables[i].name = takes_all ? tcb_catalog_name(catalog, i) : only_name;
        ok &= takes_all ? source_open_member(&tables[i].source, settings, path, catalog, i)
                        : source_open(&tables[i].source, settings, path);
    }
    if (ok && tcb_dataset_part_path(tables[0].source.dataset, 0))
        ok = FAIL(path, "this table is in parts, and generated code reads whole tables");
    template_node *root = node_add(NULL, NULL);
    set_name(root, args, &language_specs[target]);
    node_set_if(root, "catalog", catalog);
    ok = ok && build_model(root, target, tables, count);
    if (ok)
        print_code(root, &language_specs[target]);
    node_free(root);
    for (size_t i = 0; i < count; i++)
        source_close(&tables[i].source);
    free(tables);
    free(only_name);
    return ok;
}

bool run_gen(const arguments *args)
{
    if (!option_given(args, OPTION_LANG))
        usage_error("gen needs --lang c, cpp or csharp");
    language target = (language)option_choice(args, OPTION_LANG, 0);
    const char *name = option_text(args, OPTION_NAME);
    if (name && !is_valid_name(name, &language_specs[target]))
        usage_error("--name takes an identifier that is no keyword, not \"%s\"", name);
    reading settings;
    tcb_catalog *catalog = NULL;
    bool ok = reading_start(&settings, args) &&
              open_if_catalog(&settings, args->operands.words[0], &catalog) &&
              generate(&settings, catalog, target);
    tcb_catalog_close(catalog);
    reading_end(&settings);
    return ok;
}
