// SPDX-License-Identifier: GPL-2.0-only
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/generic_events.h"
#include "record/tracefs.h"
#include "session/session.h"
#include "tests/unit/support/fake_kernel.h"

#define parse(text) event_list__parse(&kernel->events, &kernel->sources, text)

static void accepts(struct fake_kernel *kernel, const char *text, const char *events)
{
	assert_succeeds(parse(text));
	fake_kernel__expect(kernel, events);
}

static void refuses(struct fake_kernel *kernel, const char *text, const char *cause)
{
	AUTO_FREE char *message = xasprintf("event '%s': %s", text, cause);

	assert_outcome(parse(text), message);
	assert_int_equal(kernel->events.count, 0);
}

KERNEL_TEST(generic_names_and_aliases)
{
	accepts(kernel, "cpu-cycles,branches, cs", "cpu-cycles 0:0; branches 0:4; cs 1:3");
	accepts(kernel, "branch-misses,branch-load-misses",
		"branch-misses 0:5; branch-load-misses 3:10005");
	accepts(kernel, "l1d-miss-write,LLC", "l1d-miss-write 3:10100; LLC 3:2");
	accepts(kernel, "r1a8:u,r0x10", "r1a8:u 4:1a8 -kernel; r0x10 4:10");
	refuses(kernel, "cylces:u", "no such event (did you mean 'cycles'?)");
	refuses(kernel, "r11112222333344445", "no such event");
}

TEST(every_name_that_we_show_is_read_back)
{
	AUTO_NAMES names = { 0 };
	struct event_code code;

	generic_events__list(&names);
	assert_int_equal(names.count, 10 + 12 + 7 * 6);
	vector__for_each(name, &names)
		assert_true(event_code__parse(&code, *name));
}

KERNEL_TEST(terms)
{
	accepts(kernel, "cpu-clock/period=25000/u",
		"cpu-clock/period=25000/u 1:0 period=25000 -kernel");
	accepts(kernel, "cs/freq=9,name='a,b/c',config2=0x10/", "a,b/c 1:3 config2=16 freq=9");
	accepts(kernel, "cs/name=a,stack-size=100,call-graph=dwarf/", "a 1:3 stacks=4 size=104");
	accepts(kernel, "cs/name=a,call-graph=no/", "a 1:3 stacks=1");
	refuses(kernel, "cs/name/", "'name' needs a value");
	refuses(kernel, "cs/period=-1/", "'-1' is not a number of up to 64 bits");
	refuses(kernel, "cs/call-graph=x/",
		"'x' is not a way to record stacks; use fp[,FRAMES], dwarf[,SIZE] or lbr");
	refuses(kernel, "cs/stack-size=65529/", "'65529' is not a stack size from 1 to 65528");
	refuses(kernel, "cs/x=1/",
		"'x' is not a term; there are period, freq, name, call-graph, "
		"stack-size, max-stack, branch_type, config, config1 and config2");
}

KERNEL_TEST(modifiers_and_groups)
{
	accepts(kernel, "cs:kIGpp", "cs:kIGpp 1:3 precise=2 -user -idle -host");
	accepts(kernel, "dummy,g{cs,faults:k}:uSDe",
		"dummy 1:9; cs 1:3 -kernel pinned exclusive read group=g; faults:k 1:2 behind=1 read");
	refuses(kernel, "cs:W", "the modifier 'W' (a weak group) is not supported");
	refuses(kernel, "cs:z", "'z' is not a modifier; they are the letters of 'ukhIGHpPSDe'");
	refuses(kernel, "cs:pppp", "'ppp' is the highest precision");
	refuses(kernel, "{cs,{cs}}", "expected an event at '{cs}}'");
	refuses(kernel, "{cs", "expected ',' or '}' at the end");
	refuses(kernel, "cs,", "expected an event at the end");
	refuses(kernel, "cs/name=a", "expected '/' at the end");
}

KERNEL_TEST(breakpoints)
{
	accepts(kernel, "mem:0x10", "mem:0x10 5:0 config1=16 config2=4 access=3");
	accepts(kernel, "mem:16/8:w:u", "mem:16 5:0 config1=16 config2=8 access=2 -kernel");
	accepts(kernel, "mem:16/period=2/k",
		"mem:16 5:0 config1=16 config2=4 access=3 period=2 -user");
	refuses(kernel, "mem:16:wx", "the access is r, w, rw or x, not 'wx'");
	refuses(kernel, "mem:main", "'main' is not an address");
}

KERNEL_TEST(formats_and_aliases_of_a_pmu)
{
	fake_kernel__put(kernel, "box", "type", "12");
	fake_kernel__put(kernel, "box", "cpumask", "0,8");
	fake_kernel__put(kernel, "box", "format/event", "config:0-7,32-35");
	fake_kernel__put(kernel, "box", "format/wide", "config2:0-63");
	fake_kernel__put(kernel, "box", "format/bad", "config:9-64");
	fake_kernel__put(kernel, "box", "events/reads", "event=0x1ff");
	fake_kernel__put(kernel, "box", "events/asks", "event=1,wide=?");
	accepts(kernel, "box/event=0xabc,wide/",
		"box/event=0xabc,wide/ 12:a000000bc config2=1 @0,8");
	accepts(kernel, "box/event=2,reads/", "box/event=2,reads/ 12:2 @0,8");
	accepts(kernel, "{cs,reads:k}", "cs 1:3 @0,8; reads:k 12:1000000ff behind=1 -user @0,8");
	accepts(kernel, "asks/wide=5/", "asks/wide=5/ 12:1 config2=5 @0,8");
	refuses(kernel, "asks", "it needs a value for 'wide'");
	refuses(kernel, "box/event=4096/", "'event' is at most 4095");
	refuses(kernel, "bax/event=1/", "no such event or PMU (did you mean 'box'?)");

	AUTO_FREE char *cause = xasprintf("%s/bus/event_source/devices/box/format/bad: names no "
					  "bits of config, config1 or config2",
					  kernel->root);

	refuses(kernel, "box/bad/", cause);
}

static void add_hybrid(struct fake_kernel *kernel)
{
	fake_kernel__add_intel(kernel, "cpu_core", "4", "0-3");
	fake_kernel__add_intel(kernel, "cpu_atom", "8", "4-7");
}

KERNEL_TEST(hybrid_machines)
{
	add_hybrid(kernel);
	accepts(kernel, "cycles:P,cs",
		"cpu_atom/cycles/P 0:800000000 precise=3 @4-7; "
		"cpu_core/cycles/P 0:400000000 precise=3 @0-3; cs 1:3");
	accepts(kernel, "{LLC-loads,cs}",
		"cpu_atom/LLC-loads/ 3:800000002 @4-7; cs 1:3 behind=1 @4-7; "
		"cpu_core/LLC-loads/ 3:400000002 @0-3; cs 1:3 behind=1 @0-3");
	accepts(kernel, "{cpu_atom/cycles/,r3c}",
		"cpu_atom/cycles/ 0:800000000 @4-7; cpu_atom/r3c/ 8:3c behind=1 @4-7");
	accepts(kernel, "mem-stores",
		"cpu_atom/mem-stores/ 8:82d0 @4-7; cpu_core/mem-stores/ 4:82d0 @0-3");
	assert_outcome(parse("{cpu_atom/r1/,cpu_core/r1/}"),
		       "the group of 'cpu_atom/r1/' mixes events of different kinds of core");
}

KERNEL_TEST(tracepoints)
{
	bool has;

	fake_kernel__add_tracepoint(kernel, "lock", "begin", 1);
	fake_kernel__add_tracepoint(kernel, "lock", "end", 2);
	assert_succeeds(parse("lock:end/period=3/k"));
	assert_string_equal(kernel->events.items[0].format, "name: end\nID: 2\nformat:\n");
	fake_kernel__expect(kernel, "lock:end 2:2 period=3 -user");
	accepts(kernel, "l*:*", "lock:begin 2:1; lock:end 2:2");
	accepts(kernel, "{lock:*:u}", "lock:begin 2:1 -kernel; lock:end 2:2 behind=1 -kernel");
	refuses(kernel, "lock:bgin", "no such tracepoint (did you mean 'lock:begin'?)");
	assert_succeeds(tracefs__has(&kernel->sources, "lock:end", &has));
	assert_true(has);
	assert_succeeds(tracefs__has(&kernel->sources, "lock:enable", &has));
	assert_false(has);
	assert_null(tracefs__read(&kernel->sources, "events/header_page"));
}

KERNEL_TEST(a_missing_or_closed_tracefs_has_a_remedy)
{
	AUTO_FREE char *missing = xasprintf("tracepoints need tracefs, which is not mounted; mount "
					    "it with 'sudo mount -t tracefs nodev %s'",
					    kernel->root);
	AUTO_FREE char *closed = xasprintf(
		"event 'lock:end': %s: no permission to read the tracepoints; run as root, "
		"or allow it with 'sudo mount -o remount,mode=750,gid=%u %s'",
		kernel->root, getegid(), kernel->root);
	uid_t user = geteuid();

	refuses(kernel, "lock:end", missing);
	fake_kernel__add_tracepoint(kernel, "lock", "end", 2);
	assert_int_equal(chmod(kernel->root, 0), 0);
	assert_int_equal(seteuid(user ?: 65534), 0);

	struct error *error = parse("lock:end");

	assert_int_equal(seteuid(user), 0);
	assert_int_equal(chmod(kernel->root, 0700), 0);
	assert_outcome(error, closed);
}

KERNEL_TEST(any_text_gives_events_or_an_error)
{
	static const char *const pieces[] = {
		"cs", "cycles", "cpu_core", "mem-loads", "mem:", "lock:", "*",	  "{", "}",  ",",
		",",  "/",	"/",	    ":",	 "=",	 "'",	  "u",	  "p", "r",  "8",
		"0x", "name",	"ldlat",    "l1d",	 "-",	 " ",	  "\xff", "[", "..",
	};
	size_t accepted = 0;
	u64 seed = 1;

	add_hybrid(kernel);
	fake_kernel__add_tracepoint(kernel, "lock", "end", 2);
	for (int round = 0; round < 5000; round++) {
		AUTO_STRBUF text = { 0 };

		for (u32 left = seed__draw(&seed, 9); left; left--)
			strbuf__puts(&text, pieces[seed__draw(&seed, ARRAY_SIZE(pieces))]);

		GUARD(outcome__free) struct error *error = parse(strbuf__text(&text));

		assert_int_equal(!error, kernel->events.count > 0);
		accepted += !error;
		event_list__exit(&kernel->events);
	}
	assert_true(accepted > 50);
}

static void assert_same_event(const struct event *ours, const struct evsel *theirs)
{
#define assert_same(field) assert_int_equal(ours->attr.field, theirs->attr.field)
	assert_string_equal(ours->name, theirs->name);
	assert_int_equal(ours->leader, theirs->leader->index);
	assert_same(type);
	assert_same(config);
	assert_same(config1);
	assert_same(config2);
	assert_same(bp_type);
	assert_same(exclude_user);
	assert_same(exclude_kernel);
	assert_same(exclude_hv);
	assert_same(exclude_idle);
	assert_same(exclude_host);
	assert_same(exclude_guest);
	assert_same(precise_ip);
	assert_same(pinned);
	if (ours->attr.sample_period) {
		assert_same(sample_period);
		assert_same(freq);
	}
}

KERNEL_TEST(upstream_reads_them_alike)
{
	char text[] = "cs,cs:u,cs:kH,cs:pp,cs:G,cs:I,cs:D,cs:P,faults:h,cpu-clock/period=25000/u,"
		      "task-clock/freq=99,name=tick/,g{cs,faults:k}:u,{migrations,minor-faults}:D,"
		      "software/config=1/,mem:0x1000,mem:0x2000/8:w:u,mem:0x3000:x,mem:0x4000:w:u,"
		      "sched:sched_switch:k,sched:sched_waki*";
	AUTO_FREE char *file = xasprintf("%s/peer.data", kernel->root);
	char *peer = getenv("PERFLINE_PEER");
	char *command[] = { peer, "record", "-qNB", "--no-bpf-event", "-o",
			    file, "-e",	    text,   "true",	      NULL };
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	int status;
	pid_t child;

	if (!peer || !*peer || geteuid() || access("/sys/kernel/tracing/events", R_OK)) {
		free(MOVE(file));
		skip_because("this needs PERFLINE_PEER, root and tracefs");
		return;
	}
	assert_int_equal(posix_spawnp(&child, peer, NULL, NULL, command, environ), 0);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);

	AUTO_SESSION *session = NULL;

	assert_succeeds(
		session__open(&(struct session_options){ .input = file }, &notes, &session));
	assert_succeeds(event_list__parse(&kernel->events, &(struct event_sources){ 0 }, text));
	assert_true(kernel->events.count <= session->data->evlist.evsels.count);
	for (size_t i = 0; i < kernel->events.count; i++)
		assert_same_event(&kernel->events.items[i], session->data->evlist.evsels.items[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		kernel_test(generic_names_and_aliases),
		cmocka_unit_test(every_name_that_we_show_is_read_back),
		kernel_test(terms),
		kernel_test(modifiers_and_groups),
		kernel_test(breakpoints),
		kernel_test(formats_and_aliases_of_a_pmu),
		kernel_test(hybrid_machines),
		kernel_test(tracepoints),
		kernel_test(a_missing_or_closed_tracefs_has_a_remedy),
		kernel_test(any_text_gives_events_or_an_error),
		kernel_test(upstream_reads_them_alike),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
