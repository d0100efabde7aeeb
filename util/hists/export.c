// SPDX-License-Identifier: GPL-2.0-only
#include "hists/export.h"

#include "names/own_code.h"

static void visit_entries(const struct stacks *stacks, stack_visitor *visit, void *visitor)
{
	const struct hists_export *export = stacks->context;
	AUTO_FREE stack_entries names = { 0 };
	AUTO_FREE source_stack frames = { 0 };

	map__for_each(entry, export->hists) {
		const char *subject = export->name_subject(export->context, &entry->key);

		if (!subject)
			continue;
		names.count = frames.count = 0;
		namer__expand_stack(export->namer, entry->key.stack, &frames);
		vector__push(&names,
			     (struct stack_entry){
				     machine__task(export->namer->machine, entry->key.task)->comm,
				     FRAME_THREAD });

		size_t own = frames.count
				     ? (size_t)(source_stack__own_frame(&frames) - frames.items)
				     : 0;

		for (size_t i = frames.count; i-- > own;)
			vector__push(&names,
				     (struct stack_entry){
					     namer__function(export->namer, &frames.items[i]),
					     source_stack__kind(&frames, &frames.items[i]) });
		vector__push(&names, (struct stack_entry){ subject, FRAME_OBJECT });
		visit(visitor, names.items, names.count, entry->value.samples, entry->value.period);
	}
}

void hists_export__add_to_view(const struct hists_export *export, struct view *view)
{
	vector__push(&view->stacks,
		     (struct stacks){
			     .name = export->name,
			     .unit = export->unit,
			     .visit = visit_entries,
			     .context = arena__copy(&view->arena, export, sizeof(*export)),
		     });
}
