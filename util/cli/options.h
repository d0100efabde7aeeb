// SPDX-License-Identifier: GPL-2.0-only
/*
 * A command's options are a table, from which both the parser and -h work. A row says where in
 * the command's settings its value goes, so the tables are constant and can be read without
 * running anything.
 */
#pragma once

#include "base/error.h"

enum option_type {
	OPTION_END,
	OPTION_FLAG,	 /* bool; "--no-NAME" clears it, as "--NAME" does one called "no-NAME" */
	OPTION_COUNTER,	 /* unsigned int, one more for each use */
	OPTION_STRING,	 /* const char * */
	OPTION_NUMBER,	 /* unsigned int */
	OPTION_DECIMAL,	 /* double */
	OPTION_CALLBACK, /* takes a value if it has a value_name; "[...]" is an optional one */
	OPTION_TRAILING, /* a callback whose optional value may also be the next word */
	OPTION_IGNORED,	 /* it only tunes upstream's machinery; value_name is as for a callback */
	OPTION_INCLUDE,	 /* the rows of another table, for a member of the settings */
	OPTION_REFUSED,	 /* upstream's, which we lack; `help` may say what to use instead */
};

struct option_row {
	enum option_type type;
	char letter; /* or 0 */
	const char *name;
	size_t offset; /* of the value in the settings */
	const char *value_name;
	const char *help;
	struct error *(*parse)(void *value, const char *text);
	const struct option_row *included;
};

/* clang-format off */
#define OPT_FLAG(letter, name, offset, help) \
	{ OPTION_FLAG, letter, name, offset, NULL, help, NULL, NULL }
#define OPT_COUNTER(letter, name, offset, help) \
	{ OPTION_COUNTER, letter, name, offset, NULL, help, NULL, NULL }
#define OPT_STRING(letter, name, offset, value_name, help) \
	{ OPTION_STRING, letter, name, offset, value_name, help, NULL, NULL }
#define OPT_NUMBER(letter, name, offset, value_name, help) \
	{ OPTION_NUMBER, letter, name, offset, value_name, help, NULL, NULL }
#define OPT_DECIMAL(letter, name, offset, value_name, help) \
	{ OPTION_DECIMAL, letter, name, offset, value_name, help, NULL, NULL }
#define OPT_CALLBACK(letter, name, offset, value_name, help, parse) \
	{ OPTION_CALLBACK, letter, name, offset, value_name, help, parse, NULL }
#define OPT_TRAILING(letter, name, offset, value_name, help, parse) \
	{ OPTION_TRAILING, letter, name, offset, value_name, help, parse, NULL }
#define OPT_IGNORED(letter, name, value_name) \
	{ OPTION_IGNORED, letter, name, 0, value_name, NULL, NULL, NULL }
#define OPT_INCLUDE(offset, table) { OPTION_INCLUDE, 0, NULL, offset, NULL, NULL, NULL, table }
#define OPT_REFUSED(letter, name, help) { OPTION_REFUSED, letter, name, 0, NULL, help, NULL, NULL }
#define OPT_END { OPTION_END, 0, NULL, 0, NULL, NULL, NULL, NULL }
/* clang-format on */
