// SPDX-License-Identifier: GPL-2.0-only
/* The first pass over a recording, which session.h describes. */
#pragma once

#include "session/session.h"

/* Fills in the session's totals, gaps, machine and chunks. */
MUST_CHECK struct error *session__survey(struct session *session);
