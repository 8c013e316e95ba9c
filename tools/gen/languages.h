/* What differs between the languages of tcb gen, besides their templates. */
#ifndef TOOLS_GEN_LANGUAGES_H
#define TOOLS_GEN_LANGUAGES_H

#include <tcbmap.h>

#include "gen/identifiers.h"

/* In the order of --lang's words. */
typedef enum language { LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_CSHARP, LANGUAGE_COUNT } language;

typedef struct language_spec {
    letter_case member_case;
    const char *keywords;       /* with the macros of common headers, as a list for is_listed() */
    const char *row_members;    /* what every row has, as such a list */
    const char *data_members;   /* what the whole of the data has */
    const char *name_separator; /* within a nested namespace, or NULL */
    const char *row_suffix;     /* after a table's name, for the type of its rows */
    const char *optional[2]; /* what comes before and after a type, for values that may be absent */
    const char *array[2];
    const char *const *templates[4]; /* arrays of lines; both end in NULL */
} language_spec;

extern const language_spec language_specs[LANGUAGE_COUNT];

enum {
    HAS_SCALE = 1,      /* its functions take a decimal's scale */
    TYPE_HAS_SCALE = 2, /* the type takes the scale as a template argument */
    HAS_NULL = 4        /* the type can stand for an absent value by itself */
};

/* How a language spells one value of a column, or one element of an array. */
typedef struct value_spelling {
    const char *type;
    const char *kind; /* chooses the runtime's functions for reading it and for making a key */
    unsigned flags;
} value_spelling;

value_spelling spell_value(language target, tcb_type type);

/* A string literal, or the null pointer for NULL. The caller frees it. */
char *spell_string(language target, const char *text);

#endif
