// SPDX-License-Identifier: GPL-2.0-only
/* Prints every record in file order, with its offset, its bytes and their meaning, for -D. */
#pragma once

#include <stdio.h>

#include "session/session.h"

MUST_CHECK struct error *dump__print(const struct session *session, FILE *out);
