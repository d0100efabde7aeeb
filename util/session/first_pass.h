// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the first pass over a recording, when its session is opened. It counts the records, cuts
 * the file into chunks, finds where events were lost, and builds the machine from the mmap, comm
 * and fork records. It runs on all cores: see segment.h.
 */
#pragma once

#include "session/session.h"

/* Fills in the session's totals, gaps, machine and chunks. */
MUST_CHECK struct error *session__run_first_pass(struct session *session);
