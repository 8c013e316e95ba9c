/* Which system a build is for. Every file under posix/ and windows/ is compiled everywhere and is
 * empty on the other system, so any build system can take all the sources. */
#ifndef TCB_OS_PLATFORM_H
#define TCB_OS_PLATFORM_H

#ifdef _WIN32
#define TCB_WINDOWS 1
#else
#define TCB_POSIX 1
#endif

#endif
