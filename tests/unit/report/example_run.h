#pragma once

#include <cmath>

#include "host/result/result.h"

namespace sil::testing {

// A test of each verdict, in two suites.
inline RunResult example_run() {
  const Element worst = {{256, 1}, 1.5, 2.25, 1e-5};
  const CaseResult good = {.id = "3f9a1c-7",
                           .params = {{"n", std::int64_t{7}}, {"a", 2.5}},
                           .inputs = {{"x", "normal(0, 1)"}},
                           .outputs = {{"y", Element{{3}, 1.0, 1.0, 1e-5}, 0.03, 2e-6, "derived"}},
                           .target_seconds = 1e-5};
  CaseResult bad = good;
  bad.id = "3f9a1c-257";
  bad.params = {{"n", std::int64_t{257}}, {"a", 2.5}};
  bad.verdict = Verdict::fail;
  bad.outputs = {{"y", worst, 75000, 2e-6, "derived"}};
  bad.printed = "block 1\nblock 0\n";
  const Finding mismatch = {FindingKind::mismatch,
                            "2 of 514 elements are wrong",
                            bad.id,
                            "y",
                            std::nullopt,
                            {worst, {{3, 0}, std::nan(""), -HUGE_VAL, 0}},
                            {{"scan.cu", 12}},
                            {"Check the last block."}};

  RunResult run = {.seed = 3, .target = {"gpu", "NVIDIA H100", "sm_90", "13.0"}, .seconds = 2.5};
  run.tests = {
      {.suite = "a/sil.toml", .line = 1, .name = "saxpy", .cases = {good, good}, .seconds = 0.41},
      {.suite = "a/sil.toml",
       .line = 9,
       .name = "scan",
       .verdict = Verdict::fail,
       .findings = {mismatch},
       .cases = {good, bad},
       .cases_not_run = 4,
       .repeat = "sil run a/sil.toml --filter scan --case 3f9a1c-257",
       .seconds = 1.25},
      {.suite = "b/sil.toml",
       .line = 1,
       .name = "broken",
       .verdict = Verdict::error,
       .findings = {{FindingKind::build_error, "k.cu does not compile\nk.cu:3: expected ';'"}}},
      {.suite = "b/sil.toml",
       .line = 5,
       .name = "tensor",
       .verdict = Verdict::skip,
       .findings = {{FindingKind::unsupported, "inline PTX"}}},
  };
  return run;
}

// The example, with all that `sil bench --baseline` and a failure add.
inline RunResult measured_run() {
  RunResult run = example_run();
  run.baseline = "base.json";
  run.target.checks = {"canaries", "poison"};
  run.target.conditions = {.power_mode = "MAXN", .throttled_by = {"temperature"}};
  TestResult& passed = run.tests[0];
  passed.method = {timer::kCupti, "warm", "", 1e12};
  passed.kernels = {{"saxpy", 256, 10, 40, 1024, 0.5, 24}};
  passed.timeline = {"3f9a1c-7",
                     {{"function", "saxpy", "CPU thread 1", 0, 9e-6, ""},
                      {"kernel", "axpy", "GPU stream 1", 2e-6, 5e-6, "1 x 256 threads"}},
                     false,
                     {{"small-launches", "1 launch is too small.", 5e-6}}};
  passed.signals = {{"3f9a1c-7", "u[0]", {0, 1, 2}, {1, 2, 4}, {1, 2, 3}}};
  CaseResult& timed = passed.cases[0];
  timed.bytes = 2'000'000;
  timed.sampled = {{100, 20e-6, 1e-6, 25e-6, 30e-6, 1e-8}, Estimate{50, 15e-6}, 1980, {"unstable"}};
  timed.before = {16e-6, 15e-6, 0.01};
  timed.steps = {{1e-6F, 2e-6F, 1e-6F}, 1e-5};
  TestResult& failed = run.tests[1];
  failed.sources = {{"scan.cu", 11, {"if (i < n)", "  y[i] = 0;"}}};
  failed.maps = {{"3f9a1c-257", "y", {257, 2}, 2, 2, 129, 1, {"10", "01"}, 4, {1, NAN}, {1, 2}}};
  return run;
}

// The example, with `text` wherever a user's bytes can be.
inline RunResult run_with_text(const std::string& text) {
  RunResult run = measured_run();
  run.complete = false;
  run.problem = run.target.name = run.target.board = text;
  TestResult& test = run.tests[1];
  test.suite = test.name = test.repeat = test.compiler = text;
  test.notes = {text};
  Finding& finding = test.findings[0];
  finding.message = finding.argument = finding.lines[0].file = finding.hints[0] = text;
  test.cases[1].printed = text;
  test.cases[1].params = {{text, text}};
  test.cases[1].inputs = {{text, text}};
  run.baseline = test.sources[0].file = test.sources[0].lines[0] = test.maps[0].argument = text;
  TestResult& timed = run.tests[0];
  timed.method.no_cupti = timed.kernels[0].name = timed.signals[0].name = text;
  timed.timeline->spans[1].name = timed.timeline->bottlenecks[0].message = text;
  timed.cases[0].sampled->flags = {text};
  return run;
}

}  // namespace sil::testing
