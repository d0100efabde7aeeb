// SPDX-License-Identifier: GPL-2.0-only
/*
 * A print format is a program, and a probe with a few payloads does not reach all of it. This
 * reads it for what libtraceevent would do unchecked with some other payload: divide by zero,
 * read past the padded buffer, or pad a number to gigabytes.
 */
#pragma once

#include <event-parse.h>

#include "base/types.h"

/* Whether no payload can make @format do any of that. */
bool print_format__is_bounded(const struct tep_print_fmt *format);

/* Whether @payload holds each CPU mask that is printed: for an empty one, it asks for gigabytes. */
bool print_format__takes(struct tep_event *event, const u8 *payload, size_t size);
