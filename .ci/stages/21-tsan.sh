# shellcheck shell=bash
# The tests under ThreadSanitizer.
check_with_sanitizer thread
