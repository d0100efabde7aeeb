// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/report/header_text.h"

#include "base/text.h"

struct header_row {
	const char *hostname, *os_release, *version, *arch;
	u64 cpus_online, cpus_available;
	const char *cpu_description, *cpuid;
	u64 total_memory_kb;
	const char *command_line;
	u64 first_sample_time, last_sample_time;
};

#define COLUMN(member, label, cell)                                                      \
	{                                                                                \
		.name = #member, .heading = (label), .type = (cell), .role = ROLE_LABEL, \
		.offset = offsetof(struct header_row, member)                            \
	}

/* Those with a heading are printed as they are. */
static const struct column columns[] = {
	COLUMN(hostname, "hostname", CELL_TEXT),
	COLUMN(os_release, "os release", CELL_TEXT),
	COLUMN(version, "perf version", CELL_TEXT),
	COLUMN(arch, "arch", CELL_TEXT),
	COLUMN(cpus_online, "nrcpus online", CELL_COUNT),
	COLUMN(cpus_available, "nrcpus avail", CELL_COUNT),
	COLUMN(cpu_description, "cpudesc", CELL_TEXT),
	COLUMN(cpuid, "cpuid", CELL_TEXT),
	COLUMN(total_memory_kb, NULL, CELL_COUNT),
	COLUMN(command_line, NULL, CELL_TEXT),
	COLUMN(first_sample_time, NULL, CELL_NANOSECONDS),
	COLUMN(last_sample_time, NULL, CELL_NANOSECONDS),
};

static const char *join_words(const text_list *words, struct arena *arena)
{
	AUTO_STRBUF line = { 0 };

	if (!words->count)
		return NULL;
	vector__for_each(word, words)
		strbuf__printf(&line, "%s%s", word == words->items ? "" : " ", *word);
	return arena__strdup(arena, strbuf__text(&line));
}

static const struct header_row *gather(const struct session *session, struct arena *arena)
{
	const struct env *env = &session->data->env;
	const struct session_totals *totals = &session->totals;
	struct header_row *header = arena__new(arena, struct header_row, 1);

	*header = (struct header_row){
		.hostname = env->hostname,
		.os_release = env->os_release,
		.version = env->version,
		.arch = env->arch,
		.cpus_online = env->cpus_online ?: CELL_ABSENT,
		.cpus_available = env->cpus_available ?: CELL_ABSENT,
		.cpu_description = env->cpu_description,
		.cpuid = env->cpuid,
		.total_memory_kb = env->total_memory_kb ?: CELL_ABSENT,
		.command_line = join_words(&env->command_line, arena),
		.first_sample_time =
			totals->last_sample_time ? totals->first_sample_time : CELL_ABSENT,
		.last_sample_time = totals->last_sample_time ?: CELL_ABSENT,
	};
	return header;
}

void header__add_to_view(const struct session *session, struct view *view)
{
	const struct header_row *header = gather(session, &view->arena);

	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "header",
					   .data_only = true,
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(header, 1) });
}

/* Adds a line, and escapes whatever its arguments hold. */
PRINTF(2, 3) static void add_line(struct strbuf *out, const char *format, ...)
{
	AUTO_STRBUF line = { 0 };
	va_list arguments;

	va_start(arguments, format);
	strbuf__vprintf(&line, format, arguments);
	va_end(arguments);
	strbuf__puts(out, "# ");
	text__add(out, strbuf__text(&line));
	strbuf__puts(out, "\n");
}

static void add_machine(struct strbuf *out, const struct header_row *header)
{
	for (const struct column *column = columns; column->heading; column++) {
		const void *cell = (const char *)header + column->offset;
		const char *const *text = cell;
		const u64 *count = cell;

		if (column->type == CELL_TEXT && *text)
			add_line(out, "%s : %s", column->heading, *text);
		else if (column->type == CELL_COUNT && *count != CELL_ABSENT)
			add_line(out, "%s : %" PRIu64, column->heading, *count);
	}
	if (header->total_memory_kb != CELL_ABSENT)
		add_line(out, "total memory : %" PRIu64 " kB", header->total_memory_kb);
	if (header->command_line)
		add_line(out, "cmdline : %s ", header->command_line);
}

static void add_event(struct strbuf *out, const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->attr;

	add_line(
		out,
		"event : name = %s, type = %u, config = %#llx, { sample_period, sample_freq } = %llu, sample_type = %#llx, freq = %d, precise_ip = %d",
		evsel->name, attr->type, attr->config, attr->sample_period, attr->sample_type,
		(int)attr->freq, (int)attr->precise_ip);
}

static void add_pmus(struct strbuf *out, const struct env *env)
{
	AUTO_STRBUF list = { 0 };

	vector__for_each(pmu, &env->pmus)
		strbuf__printf(&list, "%s%s = %u", list.length ? ", " : "", pmu->name, pmu->type);
	if (list.length)
		add_line(out, "pmu mappings: %s", strbuf__text(&list));
}

static void add_group(struct strbuf *out, struct evsel *const *members)
{
	AUTO_STRBUF list = { 0 };

	for (u32 i = 0; i < members[0]->group_size; i++)
		strbuf__printf(&list, "%s%s", i ? "," : "", members[i]->name);
	add_line(out, "group: %s{%s}", members[0]->group_name ?: "", strbuf__text(&list));
}

static void add_time(struct strbuf *out, const char *which, u64 time)
{
	add_line(out, "time of %s sample : %" PRIu64 ".%06" PRIu64, which, time / NS_PER_SECOND,
		 time % NS_PER_SECOND / 1000);
}

void header__print(const struct session *session, FILE *out)
{
	GUARD(arena__exit) struct arena arena = { 0 };
	AUTO_STRBUF text = { 0 };
	const struct header_row *header = gather(session, &arena);
	const struct evlist *evlist = &session->data->evlist;

	add_machine(&text, header);
	vector__for_each(evsel, &evlist->evsels)
		add_event(&text, *evsel);
	add_pmus(&text, &session->data->env);
	vector__for_each(evsel, &evlist->evsels)
		if ((*evsel)->group_size > 1)
			add_group(&text, evsel);
	if (header->last_sample_time != CELL_ABSENT) {
		add_time(&text, "first", header->first_sample_time);
		add_time(&text, "last", header->last_sample_time);
		add_line(&text, "sample duration : %10.3f ms",
			 (double)(header->last_sample_time - header->first_sample_time) / 1e6);
	}
	fprintf(out, "# ========\n%s# ========\n#\n", strbuf__text(&text));
}
