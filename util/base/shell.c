// SPDX-License-Identifier: GPL-2.0-only
#include "base/shell.h"

#include <ctype.h>

static bool is_plain(const char *word)
{
	const char *at = word;

	while (*at && (isalnum((u8)*at) || strchr("_-./,:+", *at)))
		at++;
	return at > word && !*at;
}

void shell__add_word(struct strbuf *command, const char *word)
{
	if (is_plain(word)) {
		strbuf__puts(command, word);
		return;
	}
	strbuf__puts(command, "'");
	for (; *word; word++) {
		if (*word == '\'')
			strbuf__puts(command, "'\\'");
		strbuf__add(command, word, 1);
	}
	strbuf__puts(command, "'");
}
