#include "codec/convert.h"

/* Compilers turn a loop of a fixed length into vector instructions even at -O2. */
enum { CONVERT_STEP = 16 };

#define DEFINE_CONVERSION(name, from_type, to_type)                                                \
    static void name(const from_type in[restrict], size_t count, to_type out[restrict])            \
    {                                                                                              \
        size_t i = 0;                                                                              \
        for (; i + CONVERT_STEP <= count; i += CONVERT_STEP)                                       \
            for (size_t j = 0; j < CONVERT_STEP; j++)                                              \
                out[i + j] = (to_type)in[i + j];                                                   \
        for (; i < count; i++)                                                                     \
            out[i] = (to_type)in[i];                                                               \
    }

DEFINE_CONVERSION(i32_to_bool, int32_t, bool)
DEFINE_CONVERSION(i32_to_i64, int32_t, int64_t)
DEFINE_CONVERSION(i32_to_f32, int32_t, float)
DEFINE_CONVERSION(i32_to_f64, int32_t, double)
DEFINE_CONVERSION(f32_to_f64, float, double)

void tcb_convert_i32(const int32_t *in, size_t count, tcb_ctype to, void *out)
{
    switch (to) {
    case TCB_AS_BOOL: i32_to_bool(in, count, out); break;
    case TCB_AS_I64: i32_to_i64(in, count, out); break;
    case TCB_AS_F32: i32_to_f32(in, count, out); break;
    case TCB_AS_F64: i32_to_f64(in, count, out); break;
    case TCB_AS_I32: memcpy(out, in, count * sizeof *in); break;
    case TCB_AS_STRING:
    case TCB_AS_UUID: break;
    }
}

void tcb_promote(const void *in, tcb_ctype from, size_t count, tcb_ctype to, void *out)
{
    if (from == TCB_AS_F32)
        f32_to_f64(in, count, out);
    else
        tcb_convert_i32(in, count, to, out);
}
