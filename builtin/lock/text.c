// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/lock/text.h"

#include "base/text.h"
#include "lock/summary.h"
#include "ui/render.h"

static struct error *print_info(const void *context UNUSED, const struct view *view, FILE *out)
{
	AUTO_STRBUF name = { 0 };

	vector__for_each(section, &view->sections) {
		bool has_threads = section == view__section(view, "threads");

		fprintf(out, "%s%s\n", section == view->sections.items ? "" : "\n",
			has_threads ? " Thread ID: comm" : "Address of instance: name of class");
		for (size_t i = 0; i < section->row_count; i++) {
			const struct lock_row *row = section__row(section, i);

			strbuf__truncate(&name, 0);
			text__add(&name, row->name);
			if (has_threads)
				fprintf(out, "%10d: %s\n", (s32)row->tid, strbuf__text(&name));
			else
				fprintf(out, " %#" PRIx64 ": %s\n", row->address,
					strbuf__text(&name));
		}
	}
	return NULL;
}

const struct text_layout lock_info_layout = { print_info, NULL };

static struct error *print_separated(const void *separator, const struct view *view, FILE *out)
{
	section__render_separated(view->sections.items, separator, out);
	return NULL;
}

struct text_layout lock_separated_layout(const char *separator)
{
	return (struct text_layout){ print_separated, separator };
}
