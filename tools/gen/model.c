#include "gen/model.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct column_slot {
    const tcb_column *column;
    size_t slot;
    template_node *node;
} column_slot;

typedef struct table_model {
    const named_table *input;
    const char *type_name;
    column_slot *slots; /* by tag */
    size_t slot_count;
    template_node *node;
} table_model;

typedef struct model {
    language target;
    const language_spec *spec;
    table_model *tables;
    size_t count;
} model;

/* Variables whose identifiers are not known until all of their scope has been seen. */
typedef struct variable {
    template_node *node;
    const char *name;
} variable;

typedef struct scope {
    claim *claims;
    variable *variables;
    size_t count;
} scope;

/* Takes `words`. */
static void scope_claim(scope *names, template_node *node, const char *name, char *words,
                        int precedence)
{
    if ((names->count & (names->count - 1)) == 0) {
        names->claims = reallocate(names->claims, 2 * names->count + 1, sizeof(claim));
        names->variables = reallocate(names->variables, 2 * names->count + 1, sizeof(variable));
    }
    names->claims[names->count] = (claim){.name = words, .precedence = precedence};
    names->variables[names->count++] = (variable){node, name};
}

/* Takes `reserved`. */
static void scope_finish(scope *names, letter_case style, char *reserved)
{
    grant_claims(names->claims, names->count, style, reserved ? reserved : "");
    for (size_t i = 0; i < names->count; i++)
        node_set(names->variables[i].node, names->variables[i].name, "%s",
                 names->claims[i].identifier);
    free_claims(names->claims, names->count);
    free(names->variables);
    free(reserved);
}

static void set_literal(const model *all, template_node *node, const char *name, const char *text)
{
    char *literal = spell_string(all->target, text);
    node_set(node, name, "%s", literal);
    free(literal);
}

/* Takes `type`, and gives it back within `around` if `wraps`. */
static char *wrap_type(char *type, bool wraps, const char *const around[2])
{
    char *wrapped = allocate_text("%s%s%s", wraps ? around[0] : "", type, wraps ? around[1] : "");
    free(type);
    return wrapped;
}

/* The types of a column's values or, with a `target`, of the rows that they refer to. */
static void set_types(const model *all, template_node *node, tcb_type type,
                      const table_model *target)
{
    value_spelling spelling = target ? (value_spelling){"", "", 0} : spell_value(all->target, type);
    char *text = target ? allocate_text("%s%s", target->type_name, all->spec->row_suffix)
                 : spelling.flags & TYPE_HAS_SCALE
                     ? allocate_text("%s<%d>", spelling.type, type.scale)
                     : allocate_text("%s", spelling.type);
    node_set(node, "type", "%s", text);
    node_set(node, "kind", "%s", spelling.kind);
    if (spelling.flags & HAS_SCALE)
        node_set(node, "scale", "%d", type.scale);
    bool optional = type.array ? type.element_nullable : type.nullable;
    node_set_if(node, "optional", optional);
    node_set_if(node, "unwrapped", !optional && !(spelling.flags & HAS_NULL));
    text = wrap_type(text, optional && !(spelling.flags & HAS_NULL), all->spec->optional);
    node_set(node, "cell", "%s", text);
    text = wrap_type(text, type.array, all->spec->array);
    text = wrap_type(text, type.array && type.nullable, all->spec->optional);
    node_set(node, "result", "%s", text);
    free(text);
}

static int compare_tags(const void *first, const void *second)
{
    int32_t a = tcb_column_tag(((const column_slot *)first)->column);
    int32_t b = tcb_column_tag(((const column_slot *)second)->column);
    return (a > b) - (a < b);
}

/* NULL for no column, and for one that is left out. */
static const column_slot *slot_of(const table_model *table, const tcb_column *column)
{
    return column ? bsearch(&(column_slot){.column = column}, table->slots, table->slot_count,
                            sizeof(column_slot), compare_tags)
                  : NULL;
}

static void add_columns(const model *all, table_model *table, size_t *next_slot)
{
    const table_source *source = &table->input->source;
    table->slots = allocate(tcb_column_count(source->table), sizeof(column_slot));
    for (size_t i = 0; i < tcb_column_count(source->table); i++) {
        const tcb_column *column = tcb_column_at(source->table, i);
        tcb_type type = tcb_column_type(column);
        if (type.element == TCB_UNKNOWN) {
            report(source->label, "note: \"%s\" is from a later format, so it gets no getter",
                   tcb_column_name(column));
            continue;
        }
        template_node *node = node_add(table->node, "columns");
        table->slots[table->slot_count++] = (column_slot){column, *next_slot, node};
        *next_slot += type.array ? 2 : 1;
        node_set(node, "is_target", "false");
        set_literal(all, node, "literal",
                    tcb_column_has_name(column) ? tcb_column_name(column) : NULL);
        set_literal(all, node, "notation_literal", tcb_type_name(type).text);
        node_set(node, "tag", "%" PRId32, tcb_column_tag(column));
    }
    qsort(table->slots, table->slot_count, sizeof(column_slot), compare_tags);
}

enum { PRECEDENCE_COLUMN, PRECEDENCE_STEP, PRECEDENCE_COUNT };

/* Takes `words`. */
static template_node *add_getter(const model *all, const table_model *table, scope *members,
                                 const column_slot *place, char *words, int precedence)
{
    tcb_type type = tcb_column_type(place->column);
    template_node *node = node_add(table->node, "getters");
    node_set(node, "notation", "%s", tcb_type_name(type).text);
    node_set(node, "slot", "%zu", place->slot);
    node_set(node, "cell_slot", "%zu", place->slot + type.array);
    node_set_if(node, "array", type.array);
    node_set_if(node, "optional_array", type.array && type.nullable);
    if (type.array && all->target == LANGUAGE_C)
        scope_claim(members, node, "count_member", allocate_text("%s count", words),
                    PRECEDENCE_COUNT);
    scope_claim(members, node, "member", words, precedence);
    return node;
}

/* "species" for the column "species_id", and "drop row" for "drop". */
static char *step_words(const tcb_column *column)
{
    bool is_array = tcb_column_type(column).array;
    char *words = make_identifier(tcb_column_name(column), SNAKE_CASE);
    char *last = strrchr(words, '_');
    if (!is_array && last && strcmp(last, "_id") == 0) {
        *last = '\0';
        return words;
    }
    char *longer = allocate_text("%s_row%s", words, is_array ? "s" : "");
    free(words);
    return longer;
}

static int compare_table_names(const void *name, const void *table)
{
    return strcmp(name, ((const table_model *)table)->input->name);
}

static void add_step(const model *all, const table_model *table, scope *members,
                     const tcb_constraint *reference)
{
    const table_source *source = &table->input->source;
    const column_slot *from = slot_of(table, tcb_column_by_tag(source->table, reference->tags[0]));
    const table_model *target =
        bsearch(reference->table, all->tables, all->count, sizeof *target, compare_table_names);
    const column_slot *to =
        target ? slot_of(target, tcb_column_by_name(target->input->source.table, reference->column))
               : NULL;
    if (!from || !to) {
        report(source->label, "note: %s.%s is not among the columns, so no step leads there",
               reference->table, reference->column);
        return;
    }
    template_node *node =
        add_getter(all, table, members, from, step_words(from->column), PRECEDENCE_STEP);
    set_types(all, node, tcb_column_type(from->column), target);
    node_set(node, "target_slot", "%zu", to->slot);
    node_set(to->node, "is_target", "true");
}

/* A lookup by the first `parts` columns of an index. */
typedef struct finder {
    const column_slot *columns[TCB_MAX_KEY_COLUMNS];
    size_t count;
    size_t parts;
    bool unique;
} finder;

typedef struct finder_list {
    finder *items;
    size_t count;
} finder_list;

static void offer_finder(finder_list *list, finder offered)
{
    for (size_t i = 0; i < list->count; i++) {
        finder *known = &list->items[i];
        if (known->parts != offered.parts ||
            memcmp(known->columns, offered.columns, offered.parts * sizeof(column_slot *)) != 0)
            continue;
        if (offered.unique || offered.count < known->count)
            *known = offered;
        return;
    }
    list->items = reallocate(list->items, list->count + 1, sizeof offered);
    list->items[list->count++] = offered;
}

/* An index also finds rows by its leading columns. */
static void offer_index(finder_list *list, const table_model *table,
                        const tcb_column *const *columns, size_t count, bool unique)
{
    finder offered = {.count = count};
    for (size_t i = 0; i < count; i++) {
        offered.columns[i] = slot_of(table, columns[i]);
        if (!offered.columns[i])
            return;
    }
    for (offered.parts = count; offered.parts; offered.parts--) {
        offered.unique = unique && offered.parts == count;
        offer_finder(list, offered);
    }
}

static void add_finder(const model *all, const table_model *table, scope *finders,
                       const finder *lookup)
{
    template_node *node = node_add(table->node, "finders");
    node_set_if(node, "unique", lookup->unique);
    node_set(node, "parts", "%zu", lookup->parts);
    node_set(node, "key_count", "%zu", lookup->count);
    output words = {0};
    scope parameters = {0};
    for (size_t i = 0; i < lookup->count; i++) {
        const column_slot *place = lookup->columns[i];
        node_set(node_add(node, "columns"), "slot", "%zu", place->slot);
        if (i >= lookup->parts)
            continue;
        const char *name = tcb_column_name(place->column);
        tcb_type type = tcb_column_type(place->column);
        template_node *key = node_add(node, "keys");
        set_types(all, key, type, NULL);
        node_set_if(key, "text", type.element == TCB_STRING && type.logical == TCB_PLAIN);
        scope_claim(&parameters, key, "parameter", allocate_text("by %s", name), 0);
        put_formatted(&words, "%s %s", i ? " and" : "by", name);
    }
    put_char(&words, '\0');
    scope_claim(finders, node, "by", words.data, 0);
    scope_finish(&parameters, SNAKE_CASE, NULL);
}

static bool add_finders(const model *all, const table_model *table,
                        const tcb_constraint *constraints, size_t count)
{
    const table_source *source = &table->input->source;
    finder_list list = {0};
    for (size_t i = 0; i < count; i++) {
        const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
        for (size_t k = 0; k < constraints[i].count; k++)
            columns[k] = tcb_column_by_tag(source->table, constraints[i].tags[k]);
        if (constraints[i].kind != TCB_CONSTRAINT_REF)
            offer_index(&list, table, columns, constraints[i].count,
                        constraints[i].kind == TCB_CONSTRAINT_UNIQUE);
    }
    const tcb_index *index;
    tcb_error error;
    tcb_status status;
    for (size_t n = 0; (status = tcb_stored_index(source->table, n, &index, &error)) == TCB_OK;
         n++) {
        tcb_index_info info = tcb_index_describe(index);
        offer_index(&list, table, info.columns, info.column_count, false);
    }
    scope finders = {0};
    for (size_t i = 0; i < list.count; i++)
        add_finder(all, table, &finders, &list.items[i]);
    scope_finish(&finders, all->spec->member_case, NULL);
    free(list.items);
    return succeeded(status, source->label, &error);
}

static const char *member_keywords(const model *all)
{
    return all->target == LANGUAGE_C ? "" : all->spec->keywords;
}

static bool add_members(const model *all, const table_model *table)
{
    const table_source *source = &table->input->source;
    const tcb_constraint *constraints;
    size_t count;
    tcb_error error;
    if (!succeeded(tcb_table_constraints(source->table, &constraints, &count, &error),
                   source->label, &error))
        return false;
    scope members = {0};
    for (size_t i = 0; i < tcb_column_count(source->table); i++) {
        const tcb_column *column = tcb_column_at(source->table, i);
        const column_slot *place = slot_of(table, column);
        if (place)
            set_types(all,
                      add_getter(all, table, &members, place,
                                 allocate_text("%s", tcb_column_name(column)), PRECEDENCE_COLUMN),
                      tcb_column_type(column), NULL);
    }
    for (size_t i = 0; i < count; i++)
        if (constraints[i].kind == TCB_CONSTRAINT_REF)
            add_step(all, table, &members, &constraints[i]);
    /* A member may not be named as its type is. */
    scope_finish(&members, all->spec->member_case,
                 allocate_text("%s%s %sRow ", member_keywords(all), all->spec->row_members,
                               table->type_name));
    return add_finders(all, table, constraints, count);
}

static claim *claim_type_names(const named_table *tables, size_t count)
{
    claim *names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i].name = allocate_text("%s", tables[i].name);
    grant_claims(names, count, PASCAL_CASE, "");
    return names;
}

bool build_model(template_node *root, language target, const named_table *tables, size_t count)
{
    model all = {target, &language_specs[target], allocate(count, sizeof(table_model)), count};
    claim *type_names = claim_type_names(tables, count);
    scope members = {0};
    size_t slots = 0;
    for (size_t i = 0; i < count; i++) {
        template_node *node = node_add(root, "tables");
        all.tables[i] = (table_model){&tables[i], type_names[i].identifier, .node = node};
        node_set(node, "Table", "%s", type_names[i].identifier);
        node_set(node, "table_index", "%zu", i);
        set_literal(&all, node, "table_literal", tables[i].name);
        scope_claim(&members, node, "table", allocate_text("%s", tables[i].name), 0);
        add_columns(&all, &all.tables[i], &slots);
    }
    scope_finish(&members, all.spec->member_case,
                 allocate_text("%s%s", member_keywords(&all), all.spec->data_members));
    node_set(root, "table_count", "%zu", count);
    /* C has no empty arrays. */
    node_set(root, "slot_count", "%zu", slots ? slots : 1);
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++)
        ok = add_members(&all, &all.tables[i]);
    for (size_t i = 0; i < count; i++)
        free(all.tables[i].slots);
    free(all.tables);
    free_claims(type_names, count);
    return ok;
}
