// SPDX-License-Identifier: GPL-2.0-only
#include "data/tracepoint.h"

#include "reading.h"

/* clang-format off */
static const char fields[] =
	FIELD("short delta", 8, 2, 1)
	FIELD("unsigned short port", 10, 2, 0)
	FIELD("char comm[4]", 12, 4, 1)
	FIELD("__data_loc char[] name", 16, 4, 1)
	FIELD("__rel_loc char[] near", 20, 4, 1)
	FIELD("__data_loc char[] astray", 24, 4, 1)
	FIELD("void * beyond", 64, 8, 0);
/* clang-format on */

static struct recording *with_tracepoint(struct built_recording form)
{
	struct recording *recording = recording__create(&form);
	const struct {
		u64 common;
		u16 delta, port;
		char comm[4];
		u32 name, near, astray;
		char text[12];
	} payload = { 0,	   (u16)-3,	 65000,	    { 'b', 'a', 's', 'h' }, 5 << 16 | 28,
		      3 << 16 | 9, 9 << 16 | 40, "lock\0rq" };

	recording__event(recording, .name = "net:seen", .fields = fields);
	recording__sample(recording, .raw = BYTES_OF(payload));
	return recording;
}

static u64 integer(const struct reading *reading, const struct sample *sample, const char *name)
{
	struct tracepoint_field field;

	assert_succeeds(
		tracepoint__integer_field(reading->data, sample->stamp.evsel, name, &field));
	return tracepoint_field__integer(&field, sample);
}

static void assert_text(const struct reading *reading, const struct sample *sample,
			const char *name, const char *expected)
{
	struct tracepoint_field field;
	size_t length;

	assert_succeeds(tracepoint__string_field(reading->data, sample->stamp.evsel, name, &field));

	const char *text = tracepoint_field__string(&field, sample, &length);

	assert_int_equal(length, strlen(expected));
	assert_memory_equal(text, expected, length);
}

static void assert_no_integer(const struct reading *reading, const char *name, const char *why)
{
	struct tracepoint_field field;
	GUARD(outcome__free)
	struct error *error =
		tracepoint__integer_field(reading->data, reading__event(reading, 0), name, &field);

	assert_contains(error ? error->message : "", why);
}

TEST(fields_are_read_from_the_payload)
{
	AUTO_RECORDING *recording = with_tracepoint((struct built_recording){ 0 });
	AUTO_READING reading;

	reading__open(&reading, recording);

	struct sample sample = reading__sample(&reading);

	assert_int_equal(integer(&reading, &sample, "delta"), -3);
	assert_int_equal(integer(&reading, &sample, "port"), 65000);
	assert_int_equal(integer(&reading, &sample, "beyond"), 0);
	assert_text(&reading, &sample, "comm", "bash");
	assert_text(&reading, &sample, "name", "lock");
	assert_text(&reading, &sample, "near", "rq");
	assert_text(&reading, &sample, "astray", "");
}

TEST(a_payload_is_in_the_recording_s_byte_order)
{
	AUTO_RECORDING *recording = with_tracepoint((struct built_recording){ .swapped = true });
	AUTO_READING reading;

	reading__open(&reading, recording);

	struct sample sample = reading__sample(&reading);

	assert_int_equal(integer(&reading, &sample, "port"), bswap_16(65000));
}

TEST(a_tracepoint_knows_its_name_and_its_format)
{
	AUTO_RECORDING *recording = with_tracepoint((struct built_recording){ .is_pipe = true });
	AUTO_READING reading;

	reading__open(&reading, recording);

	const struct evsel *evsel = reading__event(&reading, 0);

	assert_true(tracepoint__is(evsel, "net:seen"));
	assert_false(tracepoint__is(evsel, "net:see"));
	assert_false(tracepoint__is(evsel, "network:seen"));
	assert_contains(evsel->format_text, "print fmt: \"%d\", REC->common_pid");
	assert_no_integer(&reading, "flags", "net:seen has no integer field 'flags'");
	assert_no_integer(&reading, "name", "net:seen has no integer field 'name'");
}

TEST(formats_that_went_with_the_tail_are_said_to)
{
	AUTO_RECORDING *recording = with_tracepoint((struct built_recording){ .is_killed = true });
	AUTO_READING reading;

	reading__open(&reading, recording);
	assert_no_integer(&reading, "port", "formats were lost with its tail");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_are_read_from_the_payload),
		cmocka_unit_test(a_payload_is_in_the_recording_s_byte_order),
		cmocka_unit_test(a_tracepoint_knows_its_name_and_its_format),
		cmocka_unit_test(formats_that_went_with_the_tail_are_said_to),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
