/* Turning any name into an identifier that is valid in C11, C++17 and C#. */
#ifndef TOOLS_GEN_IDENTIFIERS_H
#define TOOLS_GEN_IDENTIFIERS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum letter_case { SNAKE_CASE, PASCAL_CASE } letter_case;

/* The words of `name` in that case. The caller frees the result. */
char *make_identifier(const char *name, letter_case style);

/* Whether `word` is one of those in `list`, which has a space before and after each. */
bool is_listed(const char *word, const char *list);

/* A request for an identifier within one scope. */
typedef struct claim {
    char *name;       /* what the identifier is made from */
    int precedence;   /* where two collide, the lower number keeps the plain identifier */
    char *identifier; /* the answer */
} claim;

/* Gives each claim an identifier of its own. A `reserved` word gets an underscore, and a collision
 * a number. The answers do not depend on the claims' order, so moving a column renames nothing. */
void grant_claims(claim *claims, size_t count, letter_case style, const char *reserved);

void free_claims(claim *claims, size_t count);

#endif
