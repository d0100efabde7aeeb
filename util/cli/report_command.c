// SPDX-License-Identifier: GPL-2.0-only
#include "cli/report_command.h"

#include <ar.h>
#include <elf.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/gzip.h"
#include "base/strbuf.h"
#include "ui/outlets.h"
#include "ui/render.h"

enum {
	MOST_THREADS = 1024
};

static const char *const format_options[] = {
	[OUTPUT_TEXT] = "--stdio",  [OUTPUT_JSON] = "--json",	[OUTPUT_CSV] = "--csv",
	[OUTPUT_BROWSER] = "--tui", [OUTPUT_HTML] = "--html",	[OUTPUT_FOLDED] = "--folded",
	[OUTPUT_PPROF] = "--pprof", [OUTPUT_TRACE] = "--trace",
};

static struct error *choose(struct reporting *reporting, enum output_format format,
			    const char *argument)
{
	if (argument && !*argument)
		return error__usage("the value is empty");
	reporting->format = format;
	reporting->format_is_chosen = true;
	reporting->format_argument = argument;
	return NULL;
}

#define DEFINE_CHOICE(function, format)                                  \
	static struct error *function(void *reporting, const char *text) \
	{                                                                \
		return choose(reporting, format, text);                  \
	}

DEFINE_CHOICE(choose_text, OUTPUT_TEXT)
DEFINE_CHOICE(choose_json, OUTPUT_JSON)
DEFINE_CHOICE(choose_csv, OUTPUT_CSV)
DEFINE_CHOICE(choose_browser, OUTPUT_BROWSER)
DEFINE_CHOICE(choose_html, OUTPUT_HTML)
DEFINE_CHOICE(choose_folded, OUTPUT_FOLDED)
DEFINE_CHOICE(choose_pprof, OUTPUT_PPROF)
DEFINE_CHOICE(choose_trace, OUTPUT_TRACE)

static struct error *set_input(void *place, const char *path)
{
	const char **input = place;

	if (*input)
		return error__usage(
			"a report reads one recording; to compare two, name the earlier with --baseline");
	*input = path;
	return NULL;
}

#define AT(member) offsetof(struct reporting, member)

const struct option_row reporting_options[] = {
	OPT_CALLBACK('i', "input", AT(input.session.input), "FILE",
		     "the recording, or - for stdin (default: perf.data)", set_input),
	OPT_FLAG('f', "force", AT(input.session.force), "read a file that belongs to another user"),
	OPT_NUMBER('j', "jobs", AT(input.session.threads), "THREADS",
		   "threads to read with (default: one for each CPU)"),
	OPT_STRING(0, "time", AT(input.filter.time), "START,STOP",
		   "only what happened between these seconds"),
	OPT_STRING(0, "tid", AT(input.filter.tids), "TIDS", "only these threads"),
	OPT_CALLBACK(0, "stdio", 0, NULL, "print text", choose_text),
	OPT_CALLBACK(0, "tui", 0, NULL, "browse the report on the terminal", choose_browser),
	OPT_CALLBACK(0, "json", 0, NULL, "print JSON", choose_json),
	OPT_CALLBACK(0, "csv", 0, "[TABLE]", "print every table as CSV, or one", choose_csv),
	OPT_CALLBACK(0, "html", 0, "FILE", "write a page that needs nothing else", choose_html),
	OPT_CALLBACK(0, "folded", 0, "[NAME]", "print folded stacks, for a flame graph",
		     choose_folded),
	OPT_CALLBACK(0, "pprof", 0, "FILE", "write the stacks as a pprof profile", choose_pprof),
	OPT_FLAG(0, "no-pager", AT(skips_pager), "print straight to the terminal"),
	OPT_STRING(0, "symfs", AT(input.session.symbols.symfs), "FOLDER",
		   "look for binaries under FOLDER"),
	OPT_STRING(0, "kallsyms", AT(input.session.symbols.kallsyms), "FILE",
		   "the symbols of the recorded kernel"),
	OPT_END,
};

const struct option_row timeline_options[] = {
	OPT_CALLBACK(0, "trace", 0, "FILE", "write the timeline as a Chrome trace, for Perfetto",
		     choose_trace),
	OPT_END,
};

const struct option_row source_path_options[] = {
	OPT_STRING(0, "prefix", AT(source_prefix), "FOLDER", "look for sources below FOLDER"),
	OPT_NUMBER(0, "prefix-strip", AT(source_strip), "N",
		   "without the first N folders of their paths"),
	OPT_END,
};

struct error *reporting__refuse_format(const struct reporting *reporting, const char *reason)
{
	return error__usage("%s; leave out %s", reason, format_options[reporting->format]);
}

size_t reporting__text_width(const struct reporting *reporting)
{
	struct winsize size;

	if (reporting->format != OUTPUT_TEXT || reporting->output ||
	    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		return 0;
	return size.ws_col;
}

static bool is_file(const char *path, const struct stat *file)
{
	struct stat status;

	return !stat(path, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

/* A recording may be a folder of files. */
static bool is_in_recording(const char *path, const char *input)
{
	AUTO_FREE char *resolved = realpath(path, NULL) ?: xstrdup(path);
	struct stat recording;

	if (strcmp(input, "-") != 0 ? stat(input, &recording) : fstat(STDIN_FILENO, &recording))
		return false;
	return is_file(path, &recording) || is_file(dirname(resolved), &recording);
}

/* What the file at @path is, if no report would be; else NULL. zlib looks inside a gzipped one. */
static const char *precious_kind(const char *path)
{
	u8 start[SARMAG] = { 0 };
	int fd = -1;

	error__free(file__open_regular(path, &fd));
	if (fd < 0)
		return NULL;

	AUTO_GZIP_READER file = gzip_reader__open(fd);
	size_t size = gzip_reader__read(&file, start, sizeof(start));

	if (!memcmp(start, ELFMAG, SELFMAG) || !memcmp(start, ARMAG, SARMAG))
		return "a program or a library";
	return perf_data__may_start_with(start, size) ? "a recording or an archive" : NULL;
}

/* A forgotten word, as in "--html perf.data", must not cost the user a file. */
static struct error *check_replaceable(const char *path, const char *input)
{
	if (is_in_recording(path, input))
		return error__usage("%s: is the recording itself; write the report elsewhere",
				    path);

	const char *kind = precious_kind(path);

	return kind ? error__usage("%s: is %s; write the report elsewhere, or remove it first",
				   path, kind)
		    : NULL;
}

static struct error *direct_output(const struct reporting *reporting, const char *input)
{
	bool names_file = reporting->format == OUTPUT_HTML || reporting->format == OUTPUT_PPROF ||
			  reporting->format == OUTPUT_TRACE;
	const char *path = names_file ? reporting->format_argument : reporting->output;

	if (reporting->output && (names_file || reporting->format == OUTPUT_BROWSER))
		return reporting__refuse_format(reporting, "--output takes what would be printed");
	if (reporting->format == OUTPUT_BROWSER)
		return is_capable_terminal(STDOUT_FILENO)
			       ? NULL
			       : error__usage(
					 "--tui needs a terminal, and TERM to name it; use --stdio");
	if (path && strcmp(path, "-") != 0)
		return check_replaceable(path, input)
			       ?: output__to_file(reporting->destination, path);
	if (reporting->format == OUTPUT_PPROF && isatty(STDOUT_FILENO))
		return error__usage(
			"--pprof writes binary data; name a file, or redirect the output");
	output__to_stdout(reporting->destination, !reporting->skips_pager);
	return NULL;
}

struct error *reporting__prepare_output(struct reporting *reporting,
					const struct invocation *invocation)
{
	if (reporting->source_strip && !reporting->source_prefix)
		return error__usage("--prefix-strip needs --prefix");
	if (reporting->prefers_browser && !reporting->format_is_chosen && !reporting->output &&
	    is_capable_terminal(STDOUT_FILENO) && browser__can_draw())
		reporting->format = OUTPUT_BROWSER;

	/* A limit on file size must fail the write, so that the half-written file is removed. */
	signal(SIGXFSZ, SIG_IGN);
	reporting->destination = invocation->output;
	TRY(direct_output(reporting, reporting->input.session.input ?: "perf.data"));
	if (!invocation->quiet)
		output__show_progress(reporting->destination);
	return NULL;
}

static void warn_of_aux_trace(const struct session *session)
{
	const u64 *records = session->totals.by_type;

	if (records[RECORD_AUXTRACE_INFO] || records[RECORD_AUXTRACE])
		notes__warn(
			session->notes,
			"%s: holds a hardware trace (an AUX trace, such as Intel PT), which perfline does not decode; upstream perf reads it with --itrace",
			session->data->path);
}

struct error *reporting__open_input(const struct reporting *reporting,
				    const struct invocation *invocation,
				    struct analysis_input *input)
{
	struct input_options options = reporting->input;

	if (options.session.threads > MOST_THREADS)
		return error__usage("-j %u is more than %d threads; ask for fewer",
				    options.session.threads, MOST_THREADS);
	file__allow_most(); /* each binary stays open for its DWARF */
	options.session.progress = invocation->output->progress;
	TRY(analysis_input__open(input, &options, invocation->notes));
	warn_of_aux_trace(input->session);
	return NULL;
}

struct error *reporting__open(struct reporting *reporting, const struct invocation *invocation,
			      struct analysis_input *input)
{
	TRY(reporting__prepare_output(reporting, invocation));
	return reporting__open_input(reporting, invocation, input);
}

static struct error *print_folded(const struct view *view, const char *name)
{
	AUTO_STRBUF names = { 0 };

	vector__for_each(stacks, &view->stacks) {
		if (!name || !strcmp(name, stacks->name)) {
			stacks__render_folded(stacks, stdout);
			return NULL;
		}
		strbuf__printf(&names, "%s%s", names.length ? ", " : "", stacks->name);
	}
	return error__usage("--folded: no stacks are called '%s'; there are %s", name,
			    strbuf__text(&names));
}

static struct error *render(const struct reporting *reporting, const struct view *view,
			    const struct text_layout *layout)
{
	switch (reporting->format) {
	case OUTPUT_JSON:
		return view__render_json(view, stdout);
	case OUTPUT_CSV:
		return view__render_csv(view, reporting->format_argument, stdout);
	case OUTPUT_BROWSER:
		progress__end(reporting->destination->progress);
		return view__browse(view);
	case OUTPUT_HTML:
		return view__render_html(view, stdout);
	case OUTPUT_FOLDED:
		return print_folded(view, reporting->format_argument);
	case OUTPUT_PPROF:
		return view__render_pprof(view, stdout);
	case OUTPUT_TRACE:
		view__render_trace(view, stdout);
		return NULL;
	case OUTPUT_TEXT:
		break;
	}

	struct view fitted = *view;

	fitted.text_width = reporting__text_width(reporting);
	if (layout)
		return layout->print(layout->context, &fitted, stdout);
	view__render_text(&fitted, stdout);
	return NULL;
}

struct error *reporting__show(const struct reporting *reporting, const struct view *view,
			      const struct text_layout *layout)
{
	if (reporting__exports_stacks(reporting) && !view->stacks.count)
		return reporting__refuse_format(reporting, "this report has no stacks");
	TRY(render(reporting, view, layout));
	reporting->destination->is_whole = true;
	return NULL;
}
