#include "commands/commands.h"

#include "cli/report.h"

enum { GROUPS_OF_INPUT = GROUP_SCHEMA | GROUP_READING };

const command commands[] = {
    {"info", "FILE", 1, 1, GROUP_INFO | GROUPS_OF_INPUT, run_info,
     "describe a table and its columns",
     "Prints the version, the rows, and each column's tag, name, type, encodings and share of the "
     "bytes. For a folder or a pack, lists the tables."},
    {"cat", "FILE", 1, 1, GROUP_ROWS | GROUP_COLUMNS | GROUP_PRINTING | GROUPS_OF_INPUT, run_cat,
     "print rows",
     "Prints rows, and reads only the rows and columns that are asked for. In CSV an absent value "
     "is nothing, an empty string is \"\", and an array is JSON."},
    {"stats", "FILE", 1, 1, GROUP_ROWS | GROUP_COLUMNS | GROUP_PRINTING | GROUPS_OF_INPUT,
     run_stats, "count, bound and sum each column",
     "Prints each column's present and absent rows, its min, max and sum, and a picture of where "
     "values are absent. For an array, min, max and sum are of the elements."},
    {"verify", "FILE|DIR...", 1, SIZE_MAX, GROUP_PRINTING | GROUPS_OF_INPUT, run_verify,
     "check every byte of tables, folders or packs",
     "Checks everything; a column that cannot be read, even an unknown one, fails. A folder's "
     "manifest-binary.json is checked too, if it has one."},
    {"get", "FILE COL=VALUE...", 2, SIZE_MAX,
     GROUP_GET | GROUP_COLUMNS | GROUP_PRINTING | GROUPS_OF_INPUT, run_get,
     "print the rows that hold some values",
     "Prints the rows that match all pairs, in row order, using a stored index if one fits. Write "
     "a value as cat prints it, without quotes. The status is 1 if no row matches."},
    {"import", "IN OUT", 2, 2, GROUP_IMPORT | GROUP_SCHEMA | GROUP_WRITING, run_import,
     "make a table from CSV, TSV, JSON or JSON Lines",
     "Types and tags are as --schema declares them. Without it, types are inferred from the whole "
     "input and never lose anything. OUT is replaced whole or not at all. If IN is a folder, its "
     "files become one pack, each by its NAME.schema if it has one, once their keys and references "
     "hold."},
    {"convert", "IN OUT", 2, 2, GROUP_COLUMNS | GROUP_CONVERT | GROUPS_OF_INPUT | GROUP_WRITING,
     run_convert, "change a table's version, layout, names, indexes or sealing",
     "The version, names, types, indexes, encryption and MAC are kept unless an option says "
     "otherwise; version 102 becomes 106. OUT is replaced whole or not at all, and may be IN."},
    {"pack", "DIR OUT", 2, 2, GROUPS_OF_INPUT | GROUP_SEALING, run_pack,
     "put a folder's tables into one file",
     "Checks the tables and any manifest, then writes them byte for byte as one pack, with the "
     "names that --schema or each NAME.schema gives. The keys seal the pack as a whole. Other "
     "commands read a table of it with --table."},
    {"diff", "A B", 0, SIZE_MAX, GROUP_DIFF | GROUPS_OF_INPUT, run_diff,
     "show how two tables, folders or packs differ",
     "Prints a line for each table, column and row that was removed (-), added (+) or changed (~). "
     "Rows are matched by key. The status is 0 if A and B hold the same, 1 if they differ, and 2 "
     "for any trouble."},
    {"gen", "SOURCE", 1, 1, GROUP_GEN | GROUPS_OF_INPUT, run_gen,
     "print typed accessors for C, C++ or C#",
     "Prints one source file for a table, a folder or a pack, with a getter for each column, a "
     "finder for each key and a step along each reference."},
    {"keygen", "FILE", 1, 1, 0, run_keygen, "make a key for encrypting or signing",
     "Writes 64 random hex digits to a new file that only its owner can read. Use one key to "
     "encrypt and another to sign."},
};

const size_t command_count = COUNT_OF(commands);
