// SPDX-License-Identifier: GPL-2.0-only
/* Describes the records about tasks, mappings and context switches, in upstream's words. */
#pragma once

#include "base/strbuf.h"
#include "data/record_reader.h"

/* Appends what follows the name of the record's type. Returns false if the record is too short. */
bool side_band__describe(const struct record *record, struct strbuf *out);
