/* The module tcbmap._native, and what its types have in common. */
#include "native.h"

PyObject *table_type, *column_type, *index_type, *convert_module;

PyObject *raise_file_error(const tcb_error *error, const char *path)
{
    PyObject *exception =
        PyObject_CallMethod(convert_module, "make_error", "iiyy", (int)error->status,
                            error->system_error, error->message, path);
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

PyObject *raise_error(const tcb_error *error)
{
    return raise_file_error(error, NULL);
}

PyObject *new_object(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

void free_object(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

PyObject *new_member(PyObject *type, table_object *owner)
{
    member_object *member = (member_object *)new_object((PyTypeObject *)type);
    if (member)
        member->owner = (table_object *)Py_NewRef((PyObject *)owner);
    return (PyObject *)member;
}

void dealloc_member(PyObject *self)
{
    Py_DECREF((PyObject *)((member_object *)self)->owner);
    free_object(self);
}

static PyMethodDef module_methods[] = {
    {"bare_schema", make_bare_schema, METH_O, NULL},
    {"count", count_stream, METH_O, NULL},
    {"metadata", list_metadata, METH_O, NULL},
    {"pack", pack_folder, METH_VARARGS, NULL},
    {"tables", list_tables, METH_VARARGS, NULL},
    {"write", write_table, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef module_definition = {PyModuleDef_HEAD_INIT, .m_name = "tcbmap._native",
                                        .m_size = -1, .m_methods = module_methods};

/* The reference that is returned is kept for the life of the process. */
static PyObject *add_type(PyObject *module, PyType_Spec *spec)
{
    PyObject *type = PyType_FromSpec(spec);
    return type && PyModule_AddType(module, (PyTypeObject *)type) == 0 ? type : NULL;
}

static bool fill_module(PyObject *module)
{
#ifdef Py_GIL_DISABLED
    PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
#ifdef HAVE_OPENSSL
    PyObject *has_openssl = Py_True;
#else
    PyObject *has_openssl = Py_False;
#endif
    if (PyModule_AddObjectRef(module, "has_openssl", has_openssl) < 0 ||
        PyModule_AddStringConstant(module, "version", tcb_version()) < 0)
        return false;
    table_type = add_type(module, &table_spec);
    column_type = table_type ? add_type(module, &column_spec) : NULL;
    index_type = column_type ? add_type(module, &index_spec) : NULL;
    convert_module = index_type ? PyImport_ImportModule("tcbmap._convert") : NULL;
    return convert_module != NULL;
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *module = PyModule_Create(&module_definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
