// SPDX-License-Identifier: GPL-2.0-only
/*
 * A print format is a program, and a trial with a few payloads does not reach all of it. This
 * reads it for what libtraceevent would do unchecked with some other payload: divide by zero,
 * read past the stage, or pad a number to gigabytes.
 */
#pragma once

#include <event-parse.h>

/* Whether no payload can make @format do any of that. */
bool print_format__is_bounded(const struct tep_print_fmt *format);
