// SPDX-License-Identifier: GPL-2.0-only
/* Apart from terminal.c, since term.h makes macros of such words as `columns`. */
#include "ui/outlets.h"

#include <curses.h>
#include <term.h>
#include <unistd.h>

bool browser__can_draw(void)
{
	int status;

	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;

	bool moves_cursor = tigetstr("cup");

	del_curterm(cur_term);
	return moves_cursor;
}
