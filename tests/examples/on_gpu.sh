#!/bin/sh
# Runs a program that needs a GPU. Without one the status is 77, for a skipped test, unless CUFACTOR_BACKEND is cuda.
# The first argument is the program of the tests, which can tell; the third, if any, names the test that does.
if "$1" --gtest_filter="${3:-GpuOperands.OffsetsMayStartPastZero}" | grep -q SKIPPED; then exit 77; fi
exec "$2"
