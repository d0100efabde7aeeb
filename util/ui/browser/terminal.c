// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/terminal.h"

#include <curses.h>

#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"
#include "ui/outlets.h"

enum {
	ESCAPE_DELAY_MS = 25,
	OWN_COLOUR = -1,
};

static const struct {
	short foreground, background;
	attr_t with_colour, without;
} styles[STYLE_COUNT] = {
	[STYLE_PLAIN] = { OWN_COLOUR, OWN_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_FAINT] = { OWN_COLOUR, OWN_COLOUR, A_DIM, A_DIM },
	[STYLE_HEADING] = { OWN_COLOUR, OWN_COLOUR, A_BOLD, A_BOLD },
	[STYLE_SORTED] = { COLOR_CYAN, OWN_COLOUR, A_BOLD | A_UNDERLINE, A_BOLD | A_UNDERLINE },
	[STYLE_SOURCE] = { COLOR_CYAN, OWN_COLOUR, A_NORMAL, A_DIM },
	[STYLE_WARM] = { COLOR_GREEN, OWN_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_HOT] = { COLOR_RED, OWN_COLOUR, A_BOLD, A_BOLD },
	[STYLE_BAR] = { COLOR_WHITE, COLOR_BLUE, A_BOLD, A_REVERSE | A_BOLD },
	[STYLE_CURSOR] = { OWN_COLOUR, OWN_COLOUR, A_REVERSE, A_REVERSE },
	[STYLE_ERROR] = { COLOR_WHITE, COLOR_RED, A_BOLD, A_REVERSE | A_BOLD },
};

/* Curses itself sees to SIGTSTP and SIGWINCH. */
static const int fatal_signals[] = {
	SIGHUP,	 SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
	SIGSEGV, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU
};

/* A signal handler takes no argument and may not call curses, so this is laid ready for it. */
static struct {
	bool is_armed;
	struct termios modes;
	char sequence[256];
	struct sigaction actions[ARRAY_SIZE(fatal_signals)];
} rescue;

static void rescue__run(void)
{
	if (rescue.is_armed && write(STDOUT_FILENO, rescue.sequence, strlen(rescue.sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
}

static void rescue__disarm(void)
{
	rescue.is_armed = false;
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &rescue.actions[i], NULL);
}

static void on_fatal_signal(int number)
{
	rescue__run();
	rescue__disarm();
	raise(number);
}

static const char *capability(const char *name)
{
	return tigetstr(name) ?: "";
}

static void rescue__arm(void)
{
	const struct sigaction action = { .sa_handler = on_fatal_signal };

	snprintf(rescue.sequence, sizeof(rescue.sequence), "%s%s%s%s", capability("sgr0"),
		 capability("cnorm"), capability("rmkx"), capability("rmcup"));
	rescue.is_armed = true;
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		if (rescue.actions[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
	atexit(rescue__run);
}

/* After a stop, curses turns the arrow keys on again only when a new wait for a key begins. */
static void let_stops_interrupt(void)
{
	struct sigaction action;

	sigaction(SIGTSTP, NULL, &action);
	action.sa_flags &= ~SA_RESTART;
	sigaction(SIGTSTP, &action, NULL);
}

static bool start_colours(void)
{
	const char *refusal = getenv("NO_COLOR");

	if ((refusal && *refusal) || !has_colors() || start_color() || use_default_colors())
		return false;
	for (int style = 1; style < STYLE_COUNT; style++)
		init_pair((short)style, styles[style].foreground, styles[style].background);
	return true;
}

struct error *terminal__open(struct terminal *terminal)
{
	if (tcgetattr(STDOUT_FILENO, &rescue.modes))
		return error__new("the browser needs a terminal; use --stdio");
	terminal->keyboard = fopen("/dev/tty", "re");
	if (!terminal->keyboard)
		return error__new("the browser can't read keys from /dev/tty; use --stdio");
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], NULL, &rescue.actions[i]);

	setlocale(LC_CTYPE, "");
	terminal->is_utf8 = !strcmp(nl_langinfo(CODESET), "UTF-8");
	/* Asked first, as newterm() loses its half-made screen when it fails. */
	terminal->screen = browser__can_draw() ? newterm(NULL, stdout, terminal->keyboard) : NULL;
	if (!terminal->screen)
		return error__new("the browser can't draw on a terminal of type '%s'; use --stdio",
				  getenv("TERM") ?: "");
	rescue__arm();
	let_stops_interrupt();
	terminal->has_colours = start_colours();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	return NULL;
}

void terminal__exit(struct terminal *terminal)
{
	if (terminal->screen) {
		endwin();
		rescue__disarm();
		delscreen(terminal->screen);
	}
	if (terminal->keyboard)
		fclose(terminal->keyboard);
	setlocale(LC_CTYPE, "C");
}

/* A key that the terminal's description lacks comes as bytes, of which the first is Esc. */
static bool skip_sequence(void)
{
	nodelay(stdscr, true);

	int next = getch();
	bool is_sequence = next == '[' || next == 'O';

	if (is_sequence) {
		do
			next = getch();
		while (next != ERR && next < '@');
	} else if (next != ERR) {
		ungetch(next);
	}
	nodelay(stdscr, false);
	return is_sequence;
}

int terminal__key(void)
{
	int key = getch();

	/* A signal ends the wait too, but then the terminal is still ours. */
	if (key == ERR)
		return tcgetpgrp(STDOUT_FILENO) == getpgrp() ? KEY_RESIZE : KEY_HANGUP;
	if (key == KEY_ESCAPE && skip_sequence())
		return 0;
	return key == KEY_ENTER ? '\n' : key;
}

const char *terminal__glyph(const struct terminal *terminal, enum glyph glyph)
{
	static const char *const glyphs[][2] = {
		[GLYPH_UP] = { "^", "↑" },	   [GLYPH_DOWN] = { "v", "↓" },
		[GLYPH_TOP_CORNER] = { ",", "┌" }, [GLYPH_BOTTOM_CORNER] = { "`", "└" },
		[GLYPH_VERTICAL] = { "|", "│" },   [GLYPH_HORIZONTAL] = { "-", "─" },
		[GLYPH_ARROWHEAD] = { ">", "→" },  [GLYPH_ELLIPSIS] = { "~", "…" },
	};

	return glyphs[glyph][terminal->is_utf8];
}

static void pen__put(struct pen *pen, const char *character)
{
	int width = (int)text__width(character);

	if (pen->x >= 0 && pen->x + width <= COLS) {
		if (pen->terminal->is_utf8 || !character[1])
			mvaddstr(pen->y, pen->x, character);
		else
			mvaddnstr(pen->y, pen->x, "??", width);
	}
	pen->x += width;
}

void pen__write(struct pen *pen, enum style style, const char *text)
{
	style = pen->forced ?: style;
	attrset(pen->terminal->has_colours ? styles[style].with_colour | COLOR_PAIR(style)
					   : styles[style].without);
	while (*text && pen->x < COLS) {
		char character[5] = { *text++ };

		for (size_t i = 1; i < 4 && (*text & 0xc0) == 0x80; i++)
			character[i] = *text++;
		pen__put(pen, character);
	}
	pen->overflowed |= *text != 0;
}

void pen__skip_to(struct pen *pen, int x)
{
	while (pen->x < MIN(x, COLS))
		pen__write(pen, STYLE_PLAIN, " ");
}
