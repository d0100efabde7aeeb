// SPDX-License-Identifier: GPL-2.0-only
/* A set of addresses, as a map (map.h) whose values are not used. */
#pragma once

#include "base/map.h"

DEFINE_MAP(address_set, u64, bool);
