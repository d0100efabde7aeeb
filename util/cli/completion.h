// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements `perfline --complete WORD...`. The shell scripts in completion/ call it with the
 * command line up to the cursor.
 *
 * The first line of the output says what the last word may be: "files", "folders", "programs",
 * "nothing" or "words". After "words", each further line has one word, a tab and its help.
 */
#pragma once

#include "cli/command.h"

/* Both lists end with NULL. */
void completion__print(const struct command *const *commands, char **words);
