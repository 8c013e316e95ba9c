/* What the files of the extension share. Functions follow CPython's rules: NULL or false means that
 * an exception is set, and an object that is returned is a new reference. */
#ifndef TCBMAP_NATIVE_H
#define TCBMAP_NATIVE_H

/* Free-threaded builds have no stable ABI. */
#include <pyconfig.h>
#ifndef Py_GIL_DISABLED
#define Py_LIMITED_API 0x030A0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <string.h>
#include <tcbmap.h>
#include <tcbmap/arrow.h>
#include <tcbmap/crypto.h>

/* From 3.12 on these add no reference, even in a wheel that older versions will load. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE

/* Where there is a GIL, it is the lock. */
#ifndef Py_GIL_DISABLED
#undef Py_BEGIN_CRITICAL_SECTION
#undef Py_END_CRITICAL_SECTION
#define Py_BEGIN_CRITICAL_SECTION(object) {
#define Py_END_CRITICAL_SECTION() }
#endif

#define STREAM_CAPSULE_NAME "arrow_array_stream"

/* For a method table, whose entries have one type whatever their calling convention. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

typedef struct table_object {
    PyObject ob_base;
    tcb_table *table;          /* NULL once closed */
    _Atomic(PyObject *) names; /* a tuple, made on first use */
    tcb_arrow_times times;
} table_object;

/* A Column or an Index. The handle is valid only while the owner is open. */
typedef struct part_object {
    PyObject ob_base;
    table_object *owner;
    const void *handle;
} part_object;

extern PyType_Spec table_spec, column_spec, index_spec;
extern PyObject *column_type, *index_type;

/* tcbmap._convert, which makes the objects that the stable ABI has no functions for. */
extern PyObject *convert_module;

/* module.c */
PyObject *raise_error(const tcb_error *error);
/* The same, and an OSError gets `path` as its filename. */
PyObject *raise_file_error(const tcb_error *error, const char *path);
PyObject *new_object(PyTypeObject *type);
void free_object(PyObject *self);
PyObject *new_part(PyObject *type, table_object *owner, const void *handle);
void dealloc_part(PyObject *self);

/* table.c. Any Python code may close the table, and another thread may while the GIL is released,
 * so each call works on a reference of its own, and gives it back with tcb_close(). */
tcb_table *hold_table(table_object *self);
bool is_closed(table_object *self);
typedef PyObject *table_action(table_object *self, const tcb_table *table, PyObject *argument);
PyObject *while_held(table_action *action, PyObject *self, PyObject *argument);

const tcb_column *find_column(const tcb_table *table, PyObject *name);
bool find_columns(const tcb_table *table, PyObject *names, const tcb_column **columns);
/* Counts a negative `number` from the end. */
bool find_row(const tcb_table *table, PyObject *number, size_t *row);

/* open.c */
typedef struct seal_keys {
    const tcb_crypto *crypto;
    const uint8_t *encryption_key, *mac_key; /* NULL, or in `bytes` */
    uint8_t bytes[2][TCB_KEY_SIZE];
} seal_keys;

bool parse_keys(PyObject *encryption_key, PyObject *mac_key, seal_keys *keys);
void wipe_keys(seal_keys *keys);
PyObject *open_table(PyTypeObject *type, PyObject *args, PyObject *kwargs);
PyObject *list_tables(PyObject *module, PyObject *args);

/* column.c */
PyObject *read_cell(const tcb_column *column, size_t row, tcb_arrow_times times);

/* index.c */
PyObject *table_index(PyObject *self, PyObject *names);

/* stream.c and write.c */
PyObject *table_pack_rows(PyObject *self, PyObject *numbers);
PyObject *table_stream(PyObject *self, PyObject *args);
PyObject *pack_folder(PyObject *module, PyObject *args);
PyObject *write_table(PyObject *module, PyObject *args);

#endif
