// SPDX-License-Identifier: GPL-2.0-only
#include "ui/html/address_mask.h"

#include <ctype.h>

#include "base/str.h"

enum {
	ADDRESS_DIGITS = 16,
	PAGE = 4096,
};

void address_mask__add(struct address_mask *mask, struct strbuf *out, const char *text)
{
	while (*text) {
		const char *digits = str__after(text, "0x") ?: text, *end = text;

		while (isalnum((u8)*end))
			end++;

		bool is_number = end - digits == ADDRESS_DIGITS &&
				 strspn(digits, "0123456789abcdefABCDEF") == ADDRESS_DIGITS;
		u64 number = is_number ? strtoull(digits, NULL, 16) : 0;

		end += end == text;
		if (is_kernel_address(number))
			strbuf__printf(out, "kernel%u+0x%03" PRIx64,
				       kernel_pages__index(&mask->pages, number / PAGE) + 1,
				       number % PAGE);
		else
			strbuf__add(out, text, (size_t)(end - text));
		text = end;
	}
}
