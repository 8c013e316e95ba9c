# shellcheck shell=bash
# Each fuzzer for 15 seconds, under AddressSanitizer and UndefinedBehaviorSanitizer.
tests/fuzz/run 15
