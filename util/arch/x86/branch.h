// SPDX-License-Identifier: GPL-2.0-only
/* Works out which way the next branch of x86-64 code goes, for the struct in architecture.c. */
#pragma once

#include "arch/architecture.h"

enum branch_outcome x86__run_to_branch(const struct machine_code *code,
				       struct register_values *registers);
