// SPDX-License-Identifier: GPL-2.0-only
/* Prints every record in the order of the file: its place, its bytes, and what they mean. */
#pragma once

#include <stdio.h>

#include "session/session.h"

MUST_CHECK struct error *dump__print(const struct session *session, FILE *out);
