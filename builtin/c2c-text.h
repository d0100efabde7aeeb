// SPDX-License-Identifier: GPL-2.0-only
/* Upstream's text layout of `c2c report`, with its banners and its headings of two rows. */
#pragma once

#include "builtin/reporting.h"
#include "c2c/options.h"

/* For a view that c2c__view() made. @options are as c2c__analyse() left them, and outlive it. */
struct text_layout c2c_text_layout(const struct c2c_options *options);
