// SPDX-License-Identifier: GPL-2.0-only
#include "record/kernel_files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"

void name_list__exit(name_list *names)
{
	vector__for_each(name, names)
		free(*name);
	vector__exit(names);
}

void name_list__add_directory(name_list *names, const char *directory, const char *pattern)
{
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(directory, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		AUTO_FREE struct dirent *entry = entries[i];

		if (entry->d_name[0] != '.' && !fnmatch(pattern, entry->d_name, 0))
			vector__push(names, xstrdup(entry->d_name));
	}
}

char *kernel_file__read(const char *format, ...)
{
	AUTO_STRBUF contents = { 0 };
	va_list values;

	va_start(values, format);
	AUTO_FREE char *path = xvasprintf(format, values);
	va_end(values);

	struct error *error = file__read_all(path, &contents);

	if (error) {
		errno = error->errnum ?: EIO;
		error__free(error);
		return NULL;
	}
	if (contents.length && contents.bytes[contents.length - 1] == '\n')
		strbuf__truncate(&contents, contents.length - 1);
	return xstrdup(strbuf__text(&contents));
}

bool kernel_number__parse(const char *text, u64 *number)
{
	bool is_hex = !strncasecmp(text, "0x", 2);
	const char *digits = is_hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*number = strtoull(digits, NULL, is_hex ? 16 : 10);
	return !errno;
}

long kernel_setting__read(const char *name)
{
	AUTO_FREE char *text = kernel_file__read("/proc/sys/kernel/%s", name);

	return strtol(text ?: "", NULL, 10);
}
