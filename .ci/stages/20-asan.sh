# shellcheck shell=bash
# The tests under AddressSanitizer, LeakSanitizer and UndefinedBehaviorSanitizer.
check_with_sanitizer address,undefined
