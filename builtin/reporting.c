// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/reporting.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ui/render.h"

static struct error *choose_text(void *format, const char *text UNUSED)
{
	*(enum output_format *)format = OUTPUT_TEXT;
	return NULL;
}

static struct error *choose_json(void *format, const char *text UNUSED)
{
	*(enum output_format *)format = OUTPUT_JSON;
	return NULL;
}

static struct error *choose_csv(void *format, const char *text UNUSED)
{
	*(enum output_format *)format = OUTPUT_CSV;
	return NULL;
}

#define AT(member) offsetof(struct reporting, member)

const struct option_row reporting_options[] = {
	OPT_STRING('i', "input", AT(session.input), "FILE",
		   "the recording, or - for stdin (default: perf.data)"),
	OPT_FLAG('f', "force", AT(session.force), "read a file that belongs to another user"),
	OPT_NUMBER('j', "jobs", AT(session.threads), "THREADS",
		   "threads to read with (default: one for each CPU)"),
	OPT_CALLBACK(0, "stdio", AT(format), NULL, "print text (the default)", choose_text),
	OPT_CALLBACK(0, "json", AT(format), NULL, "print JSON", choose_json),
	OPT_CALLBACK(0, "csv", AT(format), NULL, "print CSV", choose_csv),
	OPT_STRING(0, "symfs", AT(session.symbols.symfs), "FOLDER",
		   "look for binaries under FOLDER"),
	OPT_STRING(0, "kallsyms", AT(session.symbols.kallsyms), "FILE",
		   "the symbols of the recorded kernel"),
	OPT_END,
};

static struct error *redirect_output(const char *path, const char *input)
{
	struct stat from, to;

	if (!stat(input, &from) && !stat(path, &to) && from.st_dev == to.st_dev && from.st_ino == to.st_ino)
		return error__usage("%s: is the recording itself; write the report elsewhere", path);

	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	return fd < 0 || dup2(fd, STDOUT_FILENO) < 0 ? error__system(errno, "can't write %s", path) : NULL;
}

struct error *reporting__open(const struct reporting *reporting,
			      const struct invocation *invocation, struct session **session)
{
	struct session_options options = reporting->session;

	options.input = options.input ?: "perf.data";
	TRY(session__open(&options, invocation->notes, session));
	return reporting->output ? redirect_output(reporting->output, options.input) : NULL;
}

struct error *reporting__show(const struct reporting *reporting, const struct view *view,
			      const struct text_layout *layout)
{
	if (reporting->format == OUTPUT_JSON)
		return view__render_json(view, stdout);
	if (reporting->format == OUTPUT_CSV)
		view__render_csv(view, stdout);
	else if (layout)
		return layout->print(layout->context, view, stdout);
	else
		view__render_text(view, stdout);
	return NULL;
}
