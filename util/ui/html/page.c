// SPDX-License-Identifier: GPL-2.0-only
#include "ui/html/data.h"
#include "ui/outlets.h"

/* All of the page but its data, as tools/build-page put it together. */
extern const char html_frame[];
__asm__(".pushsection .rodata\n"
	"html_frame: .incbin \"" HTML_FRAME "\"\n"
	".byte 0\n"
	".popsection");

/* Only a '<' can end a script or change how it is parsed, and JSON has it only in strings. */
static int put_escaped(const char *json, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (json[i] == '<')
			fputs("\\u003c", out);
		else
			fputc(json[i], out);
	}
	return 0;
}

struct error *view__render_html(const struct view *view, FILE *out)
{
	json_auto_t *page = must_allocate(
		json_pack("{so s[]}", "title", html__text(view->title ?: "perfline"), "flames"));
	GUARD(address_mask__exit) struct address_mask mask = { 0 };

	json_t *facts = must_allocate(json_array());

	json_object_set_new(page, "facts", facts);
	vector__for_each(fact, &view->facts)
		json_array_append_new(facts, html__masked(&mask, *fact));
	json_object_set_new(page, "headline", html__masked(&mask, view->headline));
	json_object_set_new(page, "timeline", html__timeline(view, &mask));
	TRY(html__add_tables(page, view, &mask));
	vector__for_each(stacks, &view->stacks)
		json_array_append_new(json_object_get(page, "flames"), html__flame(stacks, &mask));

	fputs(html_frame, out);
	fputs("<script type=\"application/json\" id=\"data\">", out);
	json_dump_callback(page, put_escaped, out,
			   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7));
	fputs("</script>\n", out);
	return NULL;
}
