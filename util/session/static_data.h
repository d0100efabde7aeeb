// SPDX-License-Identifier: GPL-2.0-only
/* Finds whose static data a run-time address is, although only code's mappings were recorded. */
#pragma once

#include "session/address_space.h"

/* The mapping of the code of the dso that holds @address, or NULL. It may load dsos. */
const struct mapping *static_data__locate(const struct address_space *space, u64 address, u64 time,
					  u64 *link_address);
