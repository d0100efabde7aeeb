// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks a tracepoint's print format for operations that libtraceevent does not guard: dividing by
 * zero, reading past the padded buffer, or padding a number to gigabytes. The test in print_probe.h
 * can miss these, because it tries only a few payloads.
 */
#pragma once

#include <event-parse.h>

#include "base/types.h"

/* Whether no payload can make @format do any of that. */
bool print_format__is_bounded(const struct tep_print_fmt *format);

/*
 * Whether @payload holds every CPU mask that the format prints. For an empty one, libtraceevent
 * would allocate gigabytes.
 */
bool print_format__takes(struct tep_event *event, const u8 *payload, size_t size);
