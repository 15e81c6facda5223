/* libFuzzer's entry points. Time is counted on the processor, so that a busy machine does no harm.
 */
#include "fuzz.h"

#include <signal.h>
#include <time.h>

#include "base/settings.h"
#include "vector/kernels.h"

#define SECONDS_FOR_ONE_INPUT 5

extern int LLVMFuzzerInitialize(int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

Settings settings = {.page_pruning = true};

static timer_t input_timer;

void
finding(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fprintf(stderr, "ERROR: finding: ");
	vfprintf(stderr, format, arguments);
	fprintf(stderr, "\n");
	va_end(arguments);
	abort();
}

static void
report_hang(int signal_number)
{
	finding("a loop cannot be cancelled");
}

static timer_t
create_timer(int signal_number)
{
	struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number};
	timer_t timer;

	require(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
	return timer;
}

static void
set_timer(timer_t timer, int64 seconds)
{
	require(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL) == 0);
}

int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *budget = getenv("FUZZ_CPU_SECONDS");
	int64 seconds;

	signal(SIGPROF, report_hang);
	input_timer = create_timer(SIGPROF);

	/* On this signal libFuzzer prints its totals and ends. */
	if (budget != NULL && parse_integer(budget, &seconds))
		set_timer(create_timer(SIGUSR1), seconds);
	return 0;
}

size_t fuzzed_size;

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	static int chosen = -1;
	int wanted = (int) (size % 2);

	if (wanted != chosen)
		choose_kernels(chosen = wanted);
	fuzzed_size = size;
	set_timer(input_timer, SECONDS_FOR_ONE_INPUT);
	attempt(fuzz_target, bytes_of(data, size));
	set_timer(input_timer, 0);
	return 0;
}
