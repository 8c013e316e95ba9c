AC_PREREQ([2.69])
AC_INIT([tcbmap], [0.2.0])
AC_CONFIG_SRCDIR([include/tcbmap.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([win32-dll])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is needed (Debian: libxxhash-dev)])])
AS_CASE([$host_os], [mingw*], [], [AC_SEARCH_LIBS([pthread_create], [pthread])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
PKG_CHECK_MODULES([JANSSON], [jansson], [have_jansson=yes], [have_jansson=no])
AM_CONDITIONAL([HAVE_JANSSON], [test "$have_jansson" = yes])

AC_ARG_ENABLE([tool], [AS_HELP_STRING([--disable-tool], [build only the libraries])],
              [], [enable_tool=yes])
# macOS keeps iconv out of its C library, and only the tool needs it.
core_LIBS=$LIBS
AC_SEARCH_LIBS([iconv_open], [iconv], [AC_SUBST([ICONV_LIBS], [$LIBS])])
LIBS=$core_LIBS
AM_CONDITIONAL([BUILD_TOOL], [test "$enable_tool" = yes])

AC_ARG_WITH([openssl], [AS_HELP_STRING([--without-openssl], [leave out libtcbmap-crypto])],
            [], [with_openssl=check])
AS_IF([test "$with_openssl" != no],
      [PKG_CHECK_MODULES([OPENSSL], [libcrypto >= 3.0], [with_openssl=yes],
          [AS_IF([test "$with_openssl" = yes], [AC_MSG_ERROR([libcrypto 3 was not found])])])])
AM_CONDITIONAL([HAVE_OPENSSL], [test "$with_openssl" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla"
WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([mmap], [AS_HELP_STRING([--disable-mmap], [read files instead of mapping them])])
AS_IF([test "$enable_mmap" = no], [AC_DEFINE([TCB_NO_MMAP])])

AS_CASE([$host_os], [mingw*], [host_windows=yes])
AM_CONDITIONAL([HOST_WINDOWS], [test "$host_windows" = yes])

AS_IF([test "$host_windows" = yes], [
    # MinGW's isnan() and signbit() set this warning off for every double.
    WARNING_CFLAGS="$WARNING_CFLAGS -Wno-float-conversion"
    # lib/os/platform.h says why the AVX2 kernels need this.
    AC_MSG_CHECKING([whether the assembler can make all vector moves unaligned])
    user_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -Wa,-muse-unaligned-vector-move"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [
        AC_MSG_RESULT([yes])
        AC_SUBST([TARGET_CFLAGS], [-Wa,-muse-unaligned-vector-move])
        AC_DEFINE([TCB_UNALIGNED_VECTOR_MOVES])], [AC_MSG_RESULT([no])])
    CFLAGS=$user_CFLAGS])

AC_MSG_CHECKING([whether the linker takes a version script])
user_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--version-script=$srcdir/lib/exports.map"
AC_LINK_IFELSE([AC_LANG_PROGRAM], [have_version_script=yes], [have_version_script=no])
LDFLAGS=$user_LDFLAGS
AC_MSG_RESULT([$have_version_script])
AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test "$have_version_script" = yes])

# What `make installcheck` should find.
AC_SUBST([enable_shared])
AC_SUBST([enable_static])
AC_SUBST([have_version_script])
AC_SUBST([with_openssl])

AC_CONFIG_FILES([Makefile tcbmap.pc lib/crypto/tcbmap-crypto.pc])
AC_OUTPUT
