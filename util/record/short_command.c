// SPDX-License-Identifier: GPL-2.0-only
#include "record/short_command.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define LEFT_OUT "..."

enum {
	MOST_READ_BYTES = 2048,
	MOST_WORDS = 40,
	LONGEST_COMMAND = 120,
	MOST_FLAG_LETTERS = 3, /* More may be a flag with its value, as in mysql's -pPASSWORD. */
};

/* The flags keep a network file system from asking its server about a file that it knows. */
static bool names_file(const char *word, pid_t pid)
{
	AUTO_FREE char *path =
		xasprintf("/proc/%d/%s/%s", pid, *word == '/' ? "root" : "cwd", word);
	struct statx status;

	return *word &&
	       !statx(AT_FDCWD, path, AT_NO_AUTOMOUNT | AT_SYMLINK_NOFOLLOW | AT_STATX_DONT_SYNC, 0,
		      &status);
}

/* Returns how much of its start may be kept. */
static size_t harmless_part(const char *option)
{
	if (str__starts_with(option, "--")) {
		size_t length = strspn(option, LOWER_CASE DIGITS "-_");

		return !option[length] ? length : option[length] == '=' ? length + 1 : 0;
	}

	size_t letters = strspn(option + 1, LOWER_CASE DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

	return 1 + (!option[1 + letters] && letters <= MOST_FLAG_LETTERS ? letters
									 : MIN(letters, (size_t)1));
}

static void add_left_out(struct strbuf *out)
{
	size_t dots = strlen(LEFT_OUT);

	if (out->length < dots || strcmp(out->bytes + out->length - dots, LEFT_OUT) != 0)
		strbuf__puts(out, " " LEFT_OUT);
}

static void add_argument(struct strbuf *out, const char *word, pid_t pid)
{
	size_t kept = *word == '-' ? harmless_part(word) : 0;

	if (kept)
		strbuf__printf(out, " %.*s%s", (int)kept, word, word[kept] ? LEFT_OUT : "");
	else if (*basename(word) && names_file(word, pid))
		strbuf__printf(out, " %s", basename(word));
	else
		add_left_out(out);
}

/*
 * A server may have replaced its name with a whole sentence, of which only the first word is kept.
 */
static void add_program(struct strbuf *out, const char *word, pid_t pid)
{
	AUTO_FREE char *path = xstrdup(word);

	if (!names_file(path, pid))
		path[strcspn(path, " :")] = 0;
	strbuf__puts(out, basename(path));
}

void short_command__add(struct strbuf *out, const char *words, size_t size, pid_t pid)
{
	size_t start = out->length, count = 0;

	add_program(out, words, pid);
	for (const char *word = strchr(words, 0) + 1; word < words + size;
	     word = strchr(word, 0) + 1) {
		if (++count == MOST_WORDS || out->length - start >= LONGEST_COMMAND) {
			add_left_out(out);
			return;
		}
		if (*word)
			add_argument(out, word, pid);
	}
}

bool short_command__read(struct strbuf *out, pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);
	char words[MOST_READ_BYTES + 1] = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	ssize_t size = read(fd, words, MOST_READ_BYTES);

	close(fd);
	if (size > 0)
		short_command__add(out, words, (size_t)size, pid);
	return size > 0;
}
