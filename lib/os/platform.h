/* Which system a build is for. Every file under posix/ and windows/ is compiled everywhere and is
 * empty on the other system, so any build system can take all the sources. */
#ifndef TCB_OS_PLATFORM_H
#define TCB_OS_PLATFORM_H

#ifdef _WIN32
#define TCB_WINDOWS 1
#else
#define TCB_POSIX 1
#endif

/* Emscripten's mmap() copies, so there the default mode reads a file, as without mapping. */
#if !defined(TCB_NO_MMAP) && !defined(__EMSCRIPTEN__)
#define TCB_GUARDS 1
#endif

/* GCC for Windows spills AVX registers as if the stack were aligned for them (its bug 54412).
 * Define TCB_UNALIGNED_VECTOR_MOVES along with -Wa,-muse-unaligned-vector-move, which makes that
 * harmless. */
#if defined(_WIN32) && !defined(__clang__) && !defined(TCB_UNALIGNED_VECTOR_MOVES)
#define TCB_AVX_IS_UNSAFE 1
#endif

#endif
