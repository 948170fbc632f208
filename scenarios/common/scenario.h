/* What every scenario shares. A scenario sets itself up and returns its step; main() runs the loop.
 * Linking two scenarios into one program plants both causes. */
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <string>

constexpr size_t MEBIBYTE = 1 << 20;

struct Options {
    double size = 1;     /* scales the useful work in a step */
    double strength = 1; /* scales the planted cost */
    int onset = 120;
    int steps = 240;
    int chatter = 0; /* tiny kernels that open each step, for a high rate of launches */
    bool healthy = false;
    std::string variant;

    bool planted(int step) const
    {
        return !healthy && step >= onset;
    }
    bool begins(int step) const
    {
        return !healthy && step == onset;
    }
};

using Step = std::function<void(int step)>;
using SetUp = Step (*)(const Options &options);

enum class Wait { AfterEachStep, LeftToScenario };

/* A static instance adds its scenario to the program. */
struct Scenario {
    explicit Scenario(SetUp set_up, Wait wait = Wait::AfterEachStep);
};

[[noreturn]] void fail(const char *what, const char *why);
/* Exits with status 77: this machine cannot produce the cause. */
[[noreturn]] void skip(const char *why);
void check_cuda(cudaError_t error, const char *call);
void check_system(bool succeeded, const char *call);

#define CHECK(call) check_cuda((call), #call)
#define CHECK_LAUNCH() CHECK(cudaGetLastError())
#define CHECK_SYSTEM(condition) check_system((condition), #condition)
