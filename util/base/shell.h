// SPDX-License-Identifier: GPL-2.0-only
/* Writes commands for the user to copy. */
#pragma once

#include "base/strbuf.h"

/* Appends @word, in quotes if a shell would do anything with it but pass it on. */
void shell__add_word(struct strbuf *command, const char *word);
