// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the DWARF line program of one compilation unit, to map its addresses to source lines.
 *
 * libdw is not used for this, because it merges all the sequences of a line program. Code that the
 * linker discarded keeps its sequence, which starts at address 0. In a position-independent
 * executable, that sequence overlaps real code, so it must be left out.
 */
#pragma once

#include "symbol/dwarf/unit.h"

struct line_range {
	u64 start, end;
	u32 file; /* its position among the unit's files */
	u32 line;
};

typedef VECTOR(struct line_range) line_table;

/* Runs the program that @bytes start with. Of a damaged one, it keeps the whole sequences. */
void line_table__load(line_table *table, struct cursor bytes);

/* Appends the range from the first line of the unit's program to the end of its last. */
void line_program__add_range(const struct dwarf_unit *unit, address_ranges *ranges);

/* NULL if no line has code there. */
const struct line_range *line_table__at(const line_table *table, u64 address);

/* Its texts lead into the sections. */
struct line_file {
	const char *folder; /* NULL for the one that the unit was compiled in */
	const char *name;   /* NULL if there is no such file */
	const u8 *md5;	    /* 16 bytes, or NULL */
};

typedef VECTOR(struct line_file) line_files;

/*
 * Reads only the header of the unit's program, which takes a thousandth of the time of running it.
 */
void line_files__load(line_files *files, const struct dwarf_unit *unit);
