// SPDX-License-Identifier: GPL-2.0-only
/* Parses the values of the options of `record`. Each function is for OPT_CALLBACK. */
#pragma once

#include "base/error.h"

/* These fill a u64. */
MUST_CHECK struct error *record_value__positive(void *number, const char *text);
MUST_CHECK struct error *record_value__frequency(void *frequency, const char *text);
MUST_CHECK struct error *record_value__size(void *bytes, const char *text);
MUST_CHECK struct error *record_value__registers(void *mask, const char *text);
MUST_CHECK struct error *record_value__branches(void *types, const char *text);

/* These fill a u32, a struct stack_choice, a struct clock_choice and a struct rotation_options. */
MUST_CHECK struct error *record_value__pages(void *pages, const char *text);
MUST_CHECK struct error *record_value__stacks(void *stacks, const char *text);
MUST_CHECK struct error *record_value__clock(void *clock, const char *text);
MUST_CHECK struct error *record_value__rotation(void *rotation, const char *text);

/* This one changes a struct record_settings. */
MUST_CHECK struct error *record_value__compression(void *settings, const char *text);
