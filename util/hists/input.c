// SPDX-License-Identifier: GPL-2.0-only
#include "hists/input.h"

struct error *analysis_input__open(struct analysis_input *input,
				   const struct input_options *options, struct notes *notes)
{
	stack_table__init(&input->stacks);
	TRY(sample_filter__init(&input->filter, &options->filter));
	TRY(session__open(&options->session, notes, &input->session));
	namer__init(&input->namer, input->session->machine);
	input->namer.files.keeps_paths = options->keeps_source_paths;
	return sample_filter__check(&input->filter, input->session);
}

void analysis_input__close(struct analysis_input *input)
{
	namer__exit(&input->namer);
	stack_table__exit(&input->stacks);
	sample_filter__exit(&input->filter);
	session__close(&input->session);
}
