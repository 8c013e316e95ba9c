ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include
AM_CFLAGS = -std=c11 $(TARGET_CFLAGS) $(WARNING_CFLAGS)

# Each folder's fragment adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
pkgconfig_DATA = tcbmap.pc
TESTS =
EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md LICENSE README.md docs \
	compile_flags.txt ruff.toml run scripts \
	python/LICENSE python/MANIFEST.in python/native python/pyproject.toml python/setup.py \
	python/src python/tests
CLEANFILES =

include lib/local.am
include cmake/local.am
include tools/local.am
include tests/local.am
include examples/local.am
include bench/local.am

# Folders are packed whole, with whatever Python has left in them.
dist-hook:
	find '$(distdir)' \( -name __pycache__ -o -name '*.egg-info' -o -name '*.so' \) -prune \
		-exec rm -rf {} +
