// SPDX-License-Identifier: GPL-2.0-only
/* Collects, from the index of a unit, what it says about the text of each of its source files. */
#pragma once

#include "symbol/dwarf/code_unit.h"
#include "symbol/dwarf/source_facts.h"

/* Its keys are the unit's own paths. */
DEFINE_MAP(facts_by_path, const char *, struct source_facts);

void unit_facts__load(struct facts_by_path *facts, struct code_unit *unit);
void unit_facts__exit(struct facts_by_path *facts);
