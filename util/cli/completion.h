// SPDX-License-Identifier: GPL-2.0-only
/*
 * `perfline --complete WORD...`, which the scripts in completion/ call with the command line up to
 * the cursor. The first line of the answer says what may stand for the last word: "files",
 * "folders", "programs", "nothing", or "words". Those follow, each with a tab and its help.
 */
#pragma once

#include "cli/command.h"

/* Both lists end with NULL. */
void completion__print(const struct command *const *commands, char **words);
