// SPDX-License-Identifier: GPL-2.0-only
#include "names/payload/print_bounds.h"

#include "base/alloc.h"
#include "tests/unit/support/recording_builder.h"
#include "tests/unit/support/unit.h"

static struct tep_event *parse(const char *print_format)
{
	AUTO_FREE char *text = xasprintf("name: e\nID: 1\nformat:\n%s\n%s%s%s\nprint fmt: %s\n",
					 FIELD("unsigned short common_type", 0, 2, 0),
					 FIELD("int n", 8, 4, 1), FIELD("u8 few", 12, 1, 0),
					 FIELD("__data_loc u8[] data", 16, 4, 0), print_format);
	struct tep_handle *handle = tep_alloc();
	struct tep_event *event = NULL;

	assert_int_equal(tep_parse_format(handle, &event, text, strlen(text), "s"), 0);

	return event;
}

static bool is_bounded(const char *print_format)
{
	struct tep_event *event = parse(print_format);
	bool answer = print_format__is_bounded(&event->print_fmt);

	tep_free(event->tep);
	return answer;
}

/* The payload has 28 bytes. */
static bool takes(const char *print_format, u32 start, u32 length)
{
	struct tep_event *event = parse(print_format);
	u32 payload[7] = { [4] = length << 16 | start };
	bool answer = print_format__takes(event, (const u8 *)payload, sizeof(payload));

	tep_free(event->tep);
	return answer;
}

TEST(what_kernels_write_is_bounded)
{
	assert_true(is_bounded("\"%016llx %d%%\", REC->n / 1000, REC->n % 10"));
	assert_true(is_bounded("\"%.*s\", REC->n, __get_str(data)"));
	assert_true(is_bounded("\"%s\", __print_hex(__get_dynamic_array(data), REC->few)"));
	assert_true(is_bounded(
		"\"%s\", __print_array(__get_dynamic_array(data), __get_dynamic_array_len(data) / 4, 4)"));
}

TEST(a_payload_may_not_choose_a_divisor_a_length_or_a_width)
{
	assert_false(is_bounded("\"%d\", 1 / REC->n"));
	assert_false(is_bounded("\"%d\", REC->n == 5 ? (int)(REC->n % 0) : 1"));
	assert_false(is_bounded("\"%d\", REC->data[REC->n]"));
	assert_false(is_bounded("\"%s\", __print_hex(__get_dynamic_array(data), REC->n)"));
	assert_false(is_bounded("\"%s\", __print_array(__get_dynamic_array(data), 65536, 8)"));
	assert_false(is_bounded("\"%*d\", REC->n, 1"));
	assert_false(is_bounded("\"%.1000d\", REC->n"));
}

TEST(a_cpu_mask_must_lie_in_the_payload_and_not_be_empty)
{
	assert_true(takes("\"%s\", __get_cpumask(data)", 20, 8));
	assert_false(takes("\"%s\", __get_cpumask(data)", 20, 0));
	assert_false(takes("\"%s\", __get_cpumask(data)", 21, 8));
	assert_false(takes("\"%s\", __get_cpumask(few)", 20, 8));
	assert_false(takes("\"%s\", __get_cpumask(unknown)", 20, 8));
	assert_true(takes("\"%s\", __get_str(data)", 20, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_kernels_write_is_bounded),
		cmocka_unit_test(a_payload_may_not_choose_a_divisor_a_length_or_a_width),
		cmocka_unit_test(a_cpu_mask_must_lie_in_the_payload_and_not_be_empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
