// Options, exit codes, reports, and what is left when a run is cut short.
#include <csignal>
#include <pugixml.hpp>

#include "tests/project/project.h"

namespace sil::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Command : public Project {
 protected:
  void write_suite(const std::string& tests) {
    write("k.cu", kScaleKernel + std::string(R"(
__global__ void triple(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = (n > 50 ? 3 : 2) * x[i]; }
void hang(int, const float*, float*) { fclose(fopen("hanging", "w")); for (volatile bool on = true; on;) {} })"));
    write("r.cpp", kScaleReference);
    write("sil.toml", kScaleDefaults + ("[tests]\n" + tests));
  }

  [[nodiscard]] Ran sil(Words arguments) const {
    arguments.insert(arguments.end(), {"--target", "cpu"});
    return run("sil", arguments);
  }

  // Starts a run whose first test has passed and whose second hangs.
  std::unique_ptr<os::Process> start_hanging() {
    write_suite("good = { kernel = 'scale' }\nhang = { entry = 'hang' }");
    auto process = std::make_unique<os::Process>(
        command("sil",
                {"run", "--target", "cpu", "--json", "results.json", "--junit", "junit.xml"}),
        std::map<int, int>{{STDOUT_FILENO, output_.second.get()}});
    std::string seen;
    for (char c = 0; seen.find("pass  good") == std::string::npos; seen += c) {
      if (!os::read_exactly(output_.first.get(), &c, 1)) break;
    }
    EXPECT_TRUE(eventually([&] { return std::filesystem::exists(path("hanging")); }));
    return process;
  }

  // A libcuda.so.1 whose cuInit fails with `status`.
  void install_driver(int status) {
    write("driver.c", "int cuInit(unsigned flags) { return " + std::to_string(status) + "; }");
    ASSERT_TRUE(
        os::run({{"gcc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"}, {}, path()}, 1min)
            .status.succeeded());
    environment_["LD_LIBRARY_PATH"] = path().string();
  }

  os::DescriptorPair output_ = os::make_pipe();
};

TEST_F(Command, ABugInAWorkerIsExitFourAndNoVerdict) {
  write_suite("good = { kernel = 'scale' }");
  // In place of a worker, it sends one WorkerReply with a `failure` of 56 bytes.
  write("worker", R"(#!/bin/sh
printf '\072\0\0\0\042\070This is a bug in silpil, not in your code or your suite.' >&3
sleep 1)");
  prepare_with({"chmod", "+x", "worker"});
  environment_["SIL_LAUNCHER"] = path("worker");
  const Ran ran = sil({});
  EXPECT_EQ(ran.code, 4) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("a bug in silpil"));
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.results["target_lost"], false);
  EXPECT_EQ(ran.results["tests"].size(), 0);
}

TEST_F(Command, VerboseShowsTheAgentsCommandsAndTheTimesOnStandardErrorAlone) {
  write_suite("good = { kernel = 'scale' }");
  environment_["SIL_CACHE_DIR"] = path(".cache");
  os::Command logged = command("sil", {"run", "--target", "cpu", "--verbose"});
  logged.arguments.insert(logged.arguments.begin(), {"sh", "-c", "\"$@\" 2>log", "sh"});
  const os::Finished finished = os::run(logged, 5min);
  EXPECT_EQ(finished.status.code, 0) << finished.output;
  EXPECT_THAT(finished.output, ::testing::Not(HasSubstr(" took ")));
  for (const char* line : {"host] reading the suites.* took", "host] process [0-9]+: .*sil-agent",
                           "agent] process [0-9]+: .*sil-worker-cpu",
                           "agent] process [0-9]+: .*g[+][+]", "host] building [^ ]*k.cu took",
                           "host] good: running and judging the cases took", "s in the reference"})
    EXPECT_THAT(os::read_file(path("log")), ::testing::ContainsRegex(line));
  EXPECT_THAT(sil({}).output, ::testing::Not(HasSubstr(" took ")));
}

TEST_F(Command, AFailureShowsTheCommandThatRepeatsIt) {
  write_suite("good = { kernel = 'scale' }\n\"it's [bad]\" = { kernel = 'triple' }");
  const Ran ran = sil({"--seed", "7", "--junit", "out/junit.xml"});
  EXPECT_EQ(ran.code, 1);
  EXPECT_EQ(ran.results["seed"], 7);
  EXPECT_TRUE(ran.output.starts_with("Target: CPU")) << ran.output;
  EXPECT_EQ(ran.output.find('\x1b'), std::string::npos);
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(path("out/junit.xml").c_str()));
  EXPECT_EQ(junit.select_nodes("//testcase").size(), 2);
  EXPECT_EQ(junit.select_nodes("//testcase/failure").size(), 1);

  const Json failed = ran.test("it's [bad]");
  os::Command repeat = command("sil", {});
  repeat.arguments = {"sh", "-c", failed["repeat"].get<std::string>() + " --json results.json"};
  const Ran again = read_results(os::run(repeat, 1min).status.code);
  EXPECT_EQ(again.code, 1);
  ASSERT_EQ(again.results["tests"].size(), 1);
  ASSERT_EQ(again.test("it's [bad]")["cases"].size(), 1);
  EXPECT_EQ(again.test("it's [bad]")["cases"][0]["outputs"], failed["cases"][1]["outputs"]);
  EXPECT_NE(sil({"--seed", "8"}).test("it's [bad]")["cases"][1]["outputs"],
            failed["cases"][1]["outputs"]);
  EXPECT_EQ(sil({"--filter", "g*"}).code, 0);
}

TEST_F(Command, MistakesAreExitTwoWithTheirPlaceAndCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"t = { kernel = 'scale', gird = 1 }", "did you mean \"grid\""},
      {"t = { kernel = 'scale', source = 'gone.cu' }", "gone.cu"},
      {"t = { kernel = 'scale', grid = 'n / (n - 1)' }", "division by zero"},
      {"t = { kernel = 'scale', steps = 0 }", "steps"},
      {"t = { kernel = 'scale', args = ['int n', 'in float x[n]', 'out float y[1 << 62]'] }", "y"},
      {"t = { kernel = 'scale', args = ['int n', 'in float x[n]', 'out float y[1 << 42]'] }",
       "GiB"},
      {"t = { kernel = 'scale', grid = '" + std::string(100000, '(') + "' }", ""}};
  for (const auto& [test, cause] : mistakes) {
    write_suite(test);
    const Ran ran = sil({});
    EXPECT_EQ(ran.code, 2) << ran.output;
    EXPECT_THAT(ran.output, AllOf(HasSubstr("sil.toml:10"), HasSubstr(cause)));
  }
  write_suite("t = { kernel = 'scale' }");
  for (const Words& arguments :
       {Words{"--filter", "none"}, Words{"--case", "none"}, Words{"gone"}, Words{"--seed", "-1"},
        Words{"--pdf", "x"}, Words{"--html", "k.cu/x"}, Words{"--junit", "k.cu/x"}}) {
    EXPECT_EQ(sil(arguments).code, 2) << arguments[0];
  }
}

TEST_F(Command, WhatTheCpuCannotRunIsSkippedByName) {
  environment_["SIL_CPU_FRONT_END"] = "source";
  write_suite("good = { kernel = 'scale' }\nblas = { kernel = 'scale', source = 'blas.cu' }");
  write("blas.cu", R"(#include <cublas_v2.h>
__global__ void scale(int, const float*, float* y) { y[0] = CUBLAS_OP_T; })");
  const Ran ran = sil({});
  EXPECT_EQ(ran.code, 0);
  EXPECT_EQ(ran.verdict("blas"), "skip unsupported");
  EXPECT_THAT(ran.message("blas", "unsupported"), HasSubstr("cublas_v2.h"));
  EXPECT_EQ(sil({"--strict"}).code, 2);
  EXPECT_EQ(sil({"--filter", "blas"}).code, 2);
}

TEST_F(Command, TheCpuStandsInOnlyWhereThereIsNoGpu) {
  write_suite("good = { kernel = 'scale' }");
  install_driver(803);
  const Ran broken = run("sil", {});
  EXPECT_EQ(broken.code, 3);
  EXPECT_THAT(broken.output, HasSubstr("803"));
  EXPECT_EQ(broken.results["complete"], false);

  install_driver(100);
  const Ran demanded = run("sil", {"--target", "gpu"});
  EXPECT_EQ(demanded.code, 3);
  EXPECT_THAT(demanded.output, HasSubstr(machine_has_gpu() ? "can't be used" : "`--target cpu`"));
  const Ran without = run("sil", {});
  EXPECT_EQ(without.code, machine_has_gpu() ? 3 : 0);
  EXPECT_THAT(without.output, HasSubstr(machine_has_gpu() ? "can't be used" : "has no GPU"));
}

TEST_F(Command, CtrlCReportsWhatFinishedAndLeavesNothing) {
  const auto process = start_hanging();
  ::kill(process->id(), SIGINT);
  const Ran ran = read_results(process->wait_for(30s).value().code);
  EXPECT_THAT(processes(), IsEmpty());
  EXPECT_EQ(ran.code, 130);
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.results["tests"].size(), 1);
  EXPECT_EQ(ran.verdict("good"), "pass");
  EXPECT_THAT(os::read_file(path("junit.xml")), HasSubstr("<error"));
}

TEST_F(Command, AKilledHostLeavesNoProcessAndNoGreenReport) {
  start_hanging()->kill();
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
  EXPECT_EQ(read_results(0).results["complete"], false);
}

TEST_F(Command, AKilledAgentIsExitThree) {
  const auto process = start_hanging();
  for (const auto& [id, name] : processes()) {
    if (name == "sil-agent") ::kill(id, SIGKILL);
  }
  const Ran ran = read_results(process->wait_for(30s).value().code);
  EXPECT_EQ(ran.code, 3);
  EXPECT_EQ(ran.verdict("good"), "pass");
  EXPECT_EQ(ran.verdict("hang"), "error target-lost");
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

}  // namespace
}  // namespace sil::testing
