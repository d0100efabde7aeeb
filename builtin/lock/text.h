// SPDX-License-Identifier: GPL-2.0-only
/* The two layouts of upstream's lock command that are no tables. */
#pragma once

#include "cli/report_command.h"

/* For `lock info`. */
extern const struct text_layout lock_info_layout;

/* For `lock contention -x`. */
struct text_layout lock_separated_layout(const char *separator);
