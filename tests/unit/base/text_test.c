// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"

#include "tests/unit/support/unit.h"

TEST(escapes_what_is_unsafe_and_keeps_the_rest)
{
	static const struct {
		const char *text, *escaped;
		size_t width;
	} cases[] = {
		{ "", "", 0 },
		{ "&mm->lock \\~", "&mm->lock \\~", 12 },
		{ "\033[2J\n\177", "\\x1b[2J\\x0a\\x7f", 15 },
		{ "caf\u00e9", "caf\u00e9", 4 },
		{ "e\u0301", "e\u0301", 1 },
		{ "\u9501\U0001f512", "\u9501\U0001f512", 4 },
		{ "\xc2\x9b", "\\xc2\\x9b", 8 },		    /* a C1 control */
		{ "\xe2\x80\x8f", "\\xe2\\x80\\x8f", 12 },	    /* right-to-left mark */
		{ "\xe0\x80\xaf", "\\xe0\\x80\\xaf", 12 },	    /* overlong */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", 12 },	    /* a surrogate */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", 16 }, /* beyond Unicode */
		{ "\xe9\x94", "\\xe9\\x94", 8 },		    /* cut off */
		{ "\xffz", "\\xffz", 5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_STRBUF out = { 0 };

		text__add(&out, cases[i].text);
		assert_string_equal(strbuf__text(&out), cases[i].escaped);
		assert_int_equal(text__width(cases[i].text), cases[i].width);
	}
}

TEST(pads_and_cuts_by_columns)
{
	static const struct {
		const char *text;
		int width;
		const char *padded, *fitted;
	} cases[] = {
		{ "ab", 4, "  ab", "  ab" },
		{ "ab", -4, "ab  ", "ab  " },
		{ "abcdef", 4, "abcdef", "abcd" },
		{ "ab", 0, "ab", "" },
		{ "\u9501\u9501", -3, "\u9501\u9501", "\u9501 " },
		{ "a\tb", 4, "a\\x09b", "   a" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_STRBUF padded = { 0 };
		AUTO_STRBUF fitted = { 0 };

		text__add_padded(&padded, cases[i].text, cases[i].width);
		text__add_fitted(&fitted, cases[i].text, cases[i].width);
		assert_string_equal(strbuf__text(&padded), cases[i].padded);
		assert_string_equal(strbuf__text(&fitted), cases[i].fitted);
	}
}

TEST(random_bytes_become_inert_once_and_for_all)
{
	u64 seed = 1;

	for (int round = 0; round < 20000; round++) {
		AUTO_STRBUF once = { 0 };
		AUTO_STRBUF twice = { 0 };
		AUTO_STRBUF fitted = { 0 };
		int width = (int)seed__draw(&seed, 30);
		char text[12] = { 0 };

		for (size_t i = 0; i + 1 < sizeof(text); i++)
			text[i] = (char)seed__draw(&seed, 256);
		text__add(&once, text);
		for (size_t i = 0; i < once.length; i++)
			assert_true((u8)once.bytes[i] >= ' ' && once.bytes[i] != '\177');
		text__add(&twice, strbuf__text(&once));
		assert_string_equal(strbuf__text(&twice), strbuf__text(&once));
		assert_int_equal(text__width(text), text__width(strbuf__text(&once)));
		text__add_fitted(&fitted, text, width);
		assert_int_equal(text__width(strbuf__text(&fitted)), width);
	}
}

TEST(tabs_in_source_reach_the_next_stop)
{
	AUTO_STRBUF out = { 0 };

	text__add_source(&out, "\tab\tcé\f\t\033", 4);
	assert_string_equal(out.bytes, "    ab  cé  \\x1b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tabs_in_source_reach_the_next_stop),
		cmocka_unit_test(escapes_what_is_unsafe_and_keeps_the_rest),
		cmocka_unit_test(pads_and_cuts_by_columns),
		cmocka_unit_test(random_bytes_become_inert_once_and_for_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
