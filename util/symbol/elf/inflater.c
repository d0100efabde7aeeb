// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/inflater.h"

#include <isa-l/igzip_lib.h>

#include "base/alloc.h"

struct inflater {
	struct inflate_state state;
};

struct inflater *inflater__new(void)
{
	struct inflater *inflater = xmalloc(sizeof(*inflater));

	isal_inflate_init(&inflater->state);
	inflater->state.crc_flag = ISAL_ZLIB;
	return inflater;
}

void inflater__delete(struct inflater *inflater)
{
	free(inflater);
}

ssize_t inflater__run(struct inflater *inflater, struct cursor *input, u8 *into, u32 size)
{
	struct inflate_state *state = &inflater->state;

	state->next_in = (u8 *)input->at;
	state->avail_in = (u32)cursor__left(input);
	state->next_out = into;
	state->avail_out = size;
	if (isal_inflate(state) != ISAL_DECOMP_OK)
		return -1;
	input->at = input->end - state->avail_in;
	return size - state->avail_out;
}
