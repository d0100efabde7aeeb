// SPDX-License-Identifier: GPL-2.0-only
/* An input is the text of -e, for the synthetic kernel in tests/fuzz/kernel. */
#include <string.h>

#include "record/event.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	static const struct event_sources sources = { "tests/fuzz/kernel", "tests/fuzz/kernel" };
	AUTO_FREE char *text = must_allocate(strndup((const char *)bytes, size));
	GUARD(event_list__exit) event_list events = { 0 };
	struct error *error = event_list__parse(&events, &sources, text);

	require(!error == (events.count > 0));
	for (size_t i = 0; i < events.count; i++)
		require(events.items[i].name && events.items[i].leader <= i);
	error__free(error);
	return 0;
}
