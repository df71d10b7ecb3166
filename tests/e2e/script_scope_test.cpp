// What a script is given, and what it sees of other tests' scripts.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class ScriptScope : public Project {
 protected:
  // Each of `references` gets a test of its name, of a kernel that doubles.
  [[nodiscard]] Ran judged_by(const Words& references) const {
    std::string suite = kScaleDefaults + std::string("params = { n = '1..20' }\n[tests]\n");
    suite.erase(suite.find("params"), suite.find("inputs") - suite.find("params"));
    for (const std::string& each : references)
      suite.append("'")
          .append(each)
          .append("' = { kernel = 'scale', reference = '")
          .append(each)
          .append("' }\n");
    write("k.cu", kScaleKernel);
    write("sil.toml", suite);
    return run("sil", {"--target", "cpu"});
  }
};

TEST_F(ScriptScope, AnOptionalParameterKeepsItsDefault) {
  SIL_NEEDS_NUMPY();
  write("e.cpp",
        "int twice(const float* x, float* work, float* y) { *y = *work = 2 * *x; return 7; }");
  write("h.py", R"(def prepare(x, step=0.25):
    assert step == 0.25
    return x
def needs_output(x, y): return x
def all_of_args(x, work, y, tolerance=1e-3): return tolerance == 1e-3 and y[0] == 2 * x[0]
def no_scratch(x, y, tolerance=1e-3): return tolerance == 1e-3 and y[0] == 2 * x[0]
def by_name(x, work, y, status=None): return status == 7 and y[0] == 2 * x[0]
def required(x, work, y, code): return code == 7 and y[0] == 2 * x[0]
)");
  write("sil.toml", R"([defaults]
source = "e.cpp"
entry = "twice"
args = ["in float x[1]", "scratch float work[1]", "out float y[1]"]
returns = "int status"
prepare = "h.py:prepare"
inputs = { x = [1.5] }
[tests]
all_of_args.check = "h.py:all_of_args"
no_scratch.check = "h.py:no_scratch"
by_name.check = "h.py:by_name"
required.check = "h.py:required"
needs_output = { check = "h.py:required", prepare = "h.py:needs_output" }
)");
  const Ran ran = run("sil", {"--target", "cpu"});
  for (const char* name : {"all_of_args", "no_scratch", "by_name", "required"})
    EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  EXPECT_THAT(ran.message("needs_output", "reference-error"),
              HasSubstr("takes 2 arguments, but is given 1: (x)"));
}

TEST_F(ScriptScope, PythonFilesKeepTheirOwnPaths) {
  SIL_NEEDS_NUMPY();
  for (const std::string gain : {"2", "3"}) {
    write("lib" + gain + "/gain.py", "G = " + gain);
    write("by" + gain + ".py", "import sys\nsys.path.insert(0, 'lib" + gain +
                                   "')\ndef f(n, x):\n    import gain\n    return gain.G * x");
  }
  const Ran ran = judged_by({"by2.py:f", "by3.py:f"});
  EXPECT_EQ(ran.verdict("by2.py:f"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("by3.py:f"), "fail mismatch") << ran.output;
}

TEST_F(ScriptScope, OctaveFilesKeepTheirOwnFunctionsAndPaths) {
  SIL_NEEDS_OCTAVE();
  const std::string hiders = "function g = max(varargin)\ng = 2;\nend\n";
  write("locals.m",
        "function locals()\nend\nfunction y = f(n, x)\ny = max() * x * hidden();\nend\n" + hiders);
  write("private/hidden.m", "function g = hidden()\ng = 1;\nend\n");
  write("script.m", "1;\nfunction y = f(n, x)\ny = max() * x;\nend\n" + hiders);
  write("plain.m", "function y = plain(n, x)\ny = max(1, 3) * x;\nend\n");
  write("call.m", "function y = other_name(n, x)\nfclose('all');\ny = 2 * x;\n");
  write("no name.m",
        "% \xB0\nfunction y = f(n, x)\ny = g(n, x); disp('so far...')\nfunction y = g(n, x)\ny = 2 "
        "* x;\n");
  for (const std::string gain : {"2", "3"}) {
    write("lib" + gain + "/gain.m", "function g = gain()\ng = " + gain + ";\nend\n");
    write("by" + gain + ".m",
          "function y = f(n, x)\npersistent once;\nif isempty(once), once = addpath('lib" + gain +
              "'); end\ny = gain() * x;\nend\n");
  }
  const Words right = {"locals.m:f",  "script.m:f",  "call.m:other_name",
                       "no name.m:f", "no name.m:g", "by2.m:f"};
  Words all = right;
  all.insert(all.end(), {"by3.m:f", "plain.m:plain", "locals.m:missing", "script.m:plain"});
  const Ran ran = judged_by(all);
  for (const std::string& name : right) EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  for (const char* name : {"by3.m:f", "plain.m:plain"})
    EXPECT_EQ(ran.verdict(name), "fail mismatch") << ran.output;
  for (const char* name : {"locals.m:missing", "script.m:plain"})
    EXPECT_THAT(ran.message(name, "reference-error"), HasSubstr("is no function of"));
}

TEST_F(ScriptScope, AMistakeInOctaveSyntaxIsShownWithItsLine) {
  SIL_NEEDS_OCTAVE();
  write("bad.m", "function bad()\nend\nfunction y = f(n, x)\ny = (2 * ;\nend\n");
  EXPECT_THAT(judged_by({"bad.m:f"}).message("bad.m:f", "reference-error"),
              AllOf(HasSubstr("parse error"), HasSubstr("line 4")));
}

}  // namespace
}  // namespace sil::testing
