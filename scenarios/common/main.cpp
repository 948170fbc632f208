#include "common/device.h"
#include "common/host.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

namespace
{
constexpr int EXIT_USAGE = 2, EXIT_SKIPPED = 77;

Wait wait_policy = Wait::AfterEachStep;

std::vector<SetUp> &set_ups()
{
    static std::vector<SetUp> list;
    return list;
}

[[noreturn]] void usage(const char *program)
{
    fprintf(stderr,
            "usage: %s [--size F] [--strength F] [--onset STEP] [--second-onset STEP]\n"
            "       [--steps N] [--chatter N] [--variant NAME] [--healthy]\n",
            program);
    exit(EXIT_USAGE);
}

double number(const char *text, const char *program)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0 && value <= 1e9))
        usage(program);
    return value;
}

/* One set for each scenario in the program. They differ only in their onset. */
std::vector<Options> parse(int argc, char **argv)
{
    Options options;
    int second_onset = -1;
    for (int i = 1; i < argc; i++) {
        std::string name = argv[i];
        if (name == "--healthy")
            options.healthy = true;
        else if (++i == argc)
            usage(argv[0]);
        else if (name == "--size")
            options.size = number(argv[i], argv[0]);
        else if (name == "--strength")
            options.strength = number(argv[i], argv[0]);
        else if (name == "--onset")
            options.onset = number(argv[i], argv[0]);
        else if (name == "--second-onset")
            second_onset = number(argv[i], argv[0]);
        else if (name == "--steps")
            options.steps = number(argv[i], argv[0]);
        else if (name == "--chatter")
            options.chatter = number(argv[i], argv[0]);
        else if (name == "--variant")
            options.variant = argv[i];
        else
            usage(argv[0]);
    }
    if (options.size == 0 || options.strength == 0 || options.steps == 0)
        usage(argv[0]);
    std::vector<Options> each(set_ups().size(), options);
    if (each.size() > 1 && second_onset >= 0)
        each[1].onset = second_onset;
    return each;
}

double mean_milliseconds(const std::vector<double> &starts, int from, int to)
{
    return to > from ? (starts[to] - starts[from]) / (to - from) / 1000 : 0;
}

/* The program's own view, which shows whether the cause took hold. The first step is start-up. */
void print_summary(const std::vector<double> &starts, const Options &options)
{
    int split = std::clamp(options.onset, 1, options.steps);
    printf("finished %d steps: %.3f ms each before the onset, %.3f ms after\n", options.steps,
           mean_milliseconds(starts, 1, split), mean_milliseconds(starts, split, options.steps));
}
} // namespace

Scenario::Scenario(SetUp set_up, Wait wait)
{
    set_ups().push_back(set_up);
    wait_policy = wait;
}

void fail(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

void skip(const char *why)
{
    fprintf(stderr, "skipped: %s\n", why);
    exit(EXIT_SKIPPED);
}

void check_cuda(cudaError_t error, const char *call)
{
    if (error != cudaSuccess)
        fail(call, cudaGetErrorString(error));
}

void check_system(bool succeeded, const char *call)
{
    if (!succeeded)
        fail(call, strerror(errno));
}

int main(int argc, char **argv)
{
    std::vector<Options> options = parse(argc, argv);
    std::vector<Step> parts;
    for (size_t i = 0; i < options.size(); i++)
        parts.push_back(set_ups()[i](options[i]));
    CHECK(cudaDeviceSynchronize());

    std::vector<double> starts{wall_microseconds()};
    starts.reserve(options[0].steps + 1);
    for (int step = 0; step < options[0].steps; step++) {
        launch_ticks(options[0].chatter);
        for (const Step &part : parts)
            part(step);
        if (wait_policy == Wait::AfterEachStep)
            CHECK(cudaDeviceSynchronize());
        starts.push_back(wall_microseconds());
    }
    CHECK(cudaDeviceSynchronize());
    print_summary(starts, options[0]);
}
