/* Keys and references that a table declares. A schema gives each on a line of its own:
 *
 *     @unique id                # no two rows have this key; it is indexed
 *     @index  zone,level        # indexed, and may repeat
 *     @ref    drop items.id     # each value of `drop` is an `id` in the table `items`
 *
 * An absent value breaks no constraint. A reference from an array holds for each element.
 */
#ifndef TCBMAP_CONSTRAINTS_H
#define TCBMAP_CONSTRAINTS_H

#include "catalog.h"
#include "dataset.h"
#include "keys.h"

TCB_BEGIN_DECLS

#define TCB_MAX_CONSTRAINTS 4096 /* in one table */

typedef enum tcb_constraint_kind {
    TCB_CONSTRAINT_INDEX,
    TCB_CONSTRAINT_UNIQUE,
    TCB_CONSTRAINT_REF
} tcb_constraint_kind;

typedef struct tcb_constraint {
    tcb_constraint_kind kind;
    size_t count;                      /* of columns; 1 for a reference */
    int32_t tags[TCB_MAX_KEY_COLUMNS]; /* of those columns */
    const char *table;                 /* the table that a reference points to; otherwise NULL */
    const char *column;                /* the name of the key column there */
    bool deferred;                     /* a writer stores a unique key without checking it */
    uint64_t reserved[2];
} tcb_constraint;

/* A schema's constraints, in order and without repeats. They live as long as the schema. */
TCB_API const tcb_constraint *tcb_schema_constraints(const tcb_schema *schema, size_t *count);

/* As tcb_schema_create(), with constraints on those fields. */
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_create_constrained(
    const tcb_field *fields, size_t count, const tcb_constraint *constraints,
    size_t constraint_count, const tcb_allocator *allocator, tcb_schema **schema, tcb_error *error);

/* A table's constraints: those of the schema that it was opened with, then those of its file. */
TCB_API TCB_MUST_CHECK tcb_status tcb_table_constraints(const tcb_table *table,
                                                        const tcb_constraint **constraints,
                                                        size_t *count, tcb_error *error);

/* One row's breach of a constraint, valid until the handler returns. */
typedef struct tcb_breach {
    const tcb_constraint *constraint;
    size_t row;         /* TCB_NO_ROW if a reference's target is at fault */
    const char *reason; /* what is wrong with that target; otherwise NULL */
    size_t element;     /* in an array, the item of tcb_column_elements(); otherwise `row` */
    size_t first_row;   /* for a unique key, the first row that holds the same key */
    size_t part;        /* in a dataset, the parts that `row` and `first_row` are of; otherwise 0 */
    size_t first_part;
} tcb_breach;

typedef void tcb_breach_handler(void *context, const tcb_breach *breach);

/* Checks a table's unique keys and, unless `catalog` is NULL, its references to the catalog's
 * tables. The handler, which may be NULL, gets every breach, by constraint and then by row. The
 * answer is that for the first: TCB_ERR_DUPLICATE for a repeated key, and TCB_ERR_NOT_FOUND for a
 * reference. Any other error means that the check did not finish. */
TCB_API TCB_MUST_CHECK tcb_status tcb_check_constraints(const tcb_catalog *catalog,
                                                        const tcb_table *table,
                                                        tcb_breach_handler *handler, void *context,
                                                        tcb_error *error);

/* The same where the targets are in no catalog yet. `find` gives the table of a name, or NULL. */
typedef const tcb_table *tcb_table_finder(void *context, const char *name);
TCB_API TCB_MUST_CHECK tcb_status tcb_check_constraints_with(tcb_table_finder *find,
                                                             const tcb_table *table,
                                                             tcb_breach_handler *handler,
                                                             void *context, tcb_error *error);

/* The same for each part of a dataset, and then for unique keys that an earlier part holds too.
 * Those come in the order of their keys. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_check_constraints(const tcb_catalog *catalog,
                                                                const tcb_dataset *dataset,
                                                                tcb_breach_handler *handler,
                                                                void *context, tcb_error *error);

TCB_END_DECLS

#endif
