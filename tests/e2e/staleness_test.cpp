// No build, resumed result or recording outlives a change to a file that it rested on.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using Files = std::map<std::string, std::string>;

// A test that passes while some gain is 2, and an edit that makes that gain 3.
struct Edit {
  std::string name;
  std::string keys;
  Files before;
  // A text that starts with "->" makes a link, here and above, and kGone removes the file.
  Files after;
};

const std::string kKernel = R"(
__global__ void scale(int n, const float* x, float* y) { if (threadIdx.x < n) y[threadIdx.x] = GAIN * x[threadIdx.x]; })";
const std::string kGone = "<gone>";
const std::string kTwo = "#define GAIN 2\n";
const std::string kThree = "#define GAIN 3\n";

std::string in_cpp(const std::string& before, const std::string& gain) {
  return before + "\nvoid scale(int n, const float* x, float* y) { const float g = " + gain +
         "; for (int i = 0; i < n; ++i) y[i] = g * x[i]; }";
}

std::string in_matlab(const std::string& body) {
  return "function y = r(n, x)\n" + body + "\nend\n";
}

std::string gain_m(int gain) {
  return "function g = gain()\ng = " + std::to_string(gain) + ";\nend\n";
}

const std::string kReadsGain =
    "#include <fstream>\nfloat read() { float g = 2; std::ifstream(\"gain.txt\") >> g; return g; }";

const std::vector<Edit> kOfTheCode = {
    {"SystemHeader",
     "flags = ['-isystem', 'vendor']",
     {{"k.cu", "#include <gain.h>" + kKernel}, {"vendor/gain.h", kTwo}},
     {{"vendor/gain.h", kThree}}},
    {"HeaderBehindALinkedFolder",
     "",
     {{"k.cu", "#include \"device/k.cuh\""},
      {"common/device/k.cuh", "#include \"../gain.h\"" + kKernel},
      {"common/gain.h", kTwo},
      {"gain.h", kTwo},
      {"device", "->common/device"}},
     {{"common/gain.h", kThree}}},
    {"LinkThatLeadsElsewhere",
     "flags = ['-isystem', 'current_version']",
     {{"k.cu", "#include <gain.h>" + kKernel},
      {"a/gain.h", kTwo},
      {"b/gain.h", kThree},
      {"current_version", "->a"}},
     {{"current_version", "->b"}}},
    {"HeaderThatHidesAnother",
     "include = ['first', 'second']",
     {{"k.cu", "#include <gain.h>" + kKernel}, {"first/other.h", ""}, {"second/gain.h", kTwo}},
     {{"first/gain.h", kThree}}},
    {"HeaderInAFolderThatWasMissing",
     "flags = ['-Ifirst', '-Isecond']",
     {{"k.cu", "#include <p/gain.h>" + kKernel}, {"second/p/gain.h", kTwo}},
     {{"first/p/gain.h", kThree}}},
    {"HeaderThatWasOptional",
     "",
     {{"k.cu", "#if __has_include(\"local.h\")\n#include \"local.h\"\n#else\n" + kTwo + "#endif" +
                   kKernel}},
     {{"local.h", kThree}}},
    {"HeaderWithAPastedName",
     "defines = { PART = 'gain' }",
     {{"k.cu", "#define TEXT(a) #a\n#define NAME(a) TEXT(a.h)\n#include NAME(PART)" + kKernel},
      {"gain.h", kTwo}},
     {{"gain.h", kThree}}},
};

const std::vector<Edit> kOfTheReference = {
    {"CppHeader",
     "include = 'inc'",
     {{"r.cpp", in_cpp("#include <gain.h>", "GAIN")}, {"inc/gain.h", kTwo}},
     {{"inc/gain.h", kThree}}},
    {"CppData",
     "",
     {{"r.cpp", in_cpp(kReadsGain, "read()")}, {"gain.txt", "2"}},
     {{"gain.txt", "3"}}},
    {"CppDataThatWasOptional", "", {{"r.cpp", in_cpp(kReadsGain, "read()")}}, {{"gain.txt", "3"}}},
    {"PythonModuleInAFolder",
     "reference = 'r.py:scale'",
     {{"r.py", "from model import gain\ndef scale(n, x): return gain.G * x"},
      {"model/gain.py", "G = 2"}},
     {{"model/gain.py", "G = 3"}}},
    {"PythonModuleThatHidesAnother",
     "reference = 'r.py:scale'",
     {{"r.py",
       "import sys\nsys.path.append('lib')\nimport gain\ndef scale(n, x): return gain.G * x"},
      {"lib/gain.py", "G = 2"}},
     {{"gain.py", "G = 3"}}},
    {"PythonDataReadByAChild",
     "reference = 'r.py:scale'",
     {{"r.py",
       "import os\nG = int(os.popen('cat .tuning/g').read())\ndef scale(n, x): return G * x"},
      {".tuning/g", "2"}},
     {{".tuning/g", "3"}}},
    {"PythonDataInAListedFolder",
     "reference = 'r.py:scale'",
     {{"r.py",
       "import glob\ndef scale(n, x): return sum(int(open(f).read()) for f in "
       "glob.glob('d/*.txt')) * x"},
      {"d/a.txt", "2"}},
     {{"d/b.txt", "1"}}},
    {"PythonDataOfPrepare",
     "prepare = 'p.py:prepare'\nreference = 'p.py:two'",
     {{"p.py",
       "import numpy as np\ndef prepare(n, x): return np.full(n, np.loadtxt('x.txt'))\n"
       "def two(n, x): return np.full(n, 2)"},
      {"x.txt", "1"}},
     {{"x.txt", "3"}}},
    {"OctavePrivateFunction",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = gain() * x;")}, {"private/gain.m", gain_m(2)}},
     {{"private/gain.m", gain_m(3)}}},
    {"OctaveFunctionOnAnAddedPath",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("addpath('lib'); y = feval(['ga' 'in']) * x;")}, {"lib/gain.m", gain_m(2)}},
     {{"lib/gain.m", gain_m(3)}}},
    {"OctaveFunctionThatHidesAnother",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("addpath('lib'); y = gain() * x;")}, {"lib/gain.m", gain_m(2)}},
     {{"gain.m", gain_m(3)}}},
    {"OctavePathThroughALink",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("addpath('lib'); y = gain() * x;")},
      {"a/gain.m", gain_m(2)},
      {"b/gain.m", gain_m(3)},
      {"lib", "->a"}},
     {{"lib", "->b"}}},
    {"PythonDataThroughAResolvedLink",
     "reference = 'r.py:scale'",
     {{"r.py", "import os\ndef scale(n, x): return int(open(os.path.realpath('now')).read()) * x"},
      {"a", "2"},
      {"b", "3"},
      {"now", "->a"}},
     {{"now", "->b"}}},
    {"OctaveDataInAListedFolder",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = 0; for f = dir('d/*.txt')', y += load(['d/' f.name]) * x; end")},
      {"d/1.txt", "2\n"}},
     {{"d/2.txt", "1\n"}}},
    {"OctavePrivateFolderThatAppears",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = gain() * x;")}, {"gain.m", gain_m(2)}},
     {{"private/gain.m", gain_m(3)}}},
    {"OctaveFunctionThatHidesABuiltIn",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = floor(e) * x;")}},
     {{"e.m", "function g = e()\ng = 3;\nend\n"}}},
    {"OctavePatternThatMatchedNothing",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = (2 + numel(glob('*.mat'))) * x;")}},
     {{"a.mat", ""}}},
    {"PythonPackageThatWasOptional",
     "reference = 'r.py:scale'",
     {{"r.py",
       "try: from local import G\nexcept ImportError: G = 2\ndef scale(n, x): return G * x"}},
     {{"local/__init__.py", "G = 3"}}},
    {"PythonPatternThatMatchedNothing",
     "reference = 'r.py:scale'",
     {{"r.py", "import glob\ndef scale(n, x): return (2 + len(glob.glob('*.csv'))) * x"}},
     {{"a.csv", ""}}},
    {"PythonLatestFolder",
     "reference = 'r.py:scale'",
     {{"r.py",
       "import os\ndef scale(n, x): return int(open('d/' + max(os.listdir('d')) + '/g').read()) * "
       "x"},
      {"d/1/g", "2"}},
     {{"d/2/g", "3"}}},
    {"PythonFlagThatIsRemoved",
     "reference = 'r.py:scale'",
     {{"r.py", "import os\ndef scale(n, x): return (2 if os.path.exists('flag') else 3) * x"},
      {"flag", ""}},
     {{"flag", kGone}}},
    {"OctaveFlagThatIsRemoved",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = (3 - (exist('flag.txt', 'file') > 0)) * x;")}, {"flag.txt", ""}},
     {{"flag.txt", kGone}}},
    {"CppSizeOfAFile",
     "",
     {{"r.cpp", in_cpp("#include <filesystem>", "std::filesystem::file_size(\"blob\")")},
      {"blob", "ab"}},
     {{"blob", "abc"}}},
    {"PythonNewestFile",
     "reference = 'r.py:scale'",
     {{"r.py",
       "import glob, os\ndef scale(n, x): return int(open(max(sorted(glob.glob('d/*'), "
       "reverse=True), key=os.path.getmtime)).read()) * x"},
      {"d/a", "1"},
      {"d/b", "2"}},
     {{"d/a", "3"}}},
    {"PythonNameAmongThoseBesideIt",
     "reference = 'r.py:scale'",
     {{"r.py", "import os\ndef scale(n, x): return (2 + ('legacy.flag' in os.listdir('.'))) * x"}},
     {{"legacy.flag", ""}}},
    {"PythonNameLikeAReportsBesideIt",
     "reference = 'r.py:scale'",
     {{"r.py", "import os\ndef scale(n, x): return (2 + ('gain.json' in os.listdir('.'))) * x"}},
     {{"gain.json", "{}"}}},
    {"PythonLatestOfTheFoldersBesideIt",
     "reference = 'r.py:scale'",
     {{"r.py",
       "import os\ndef scale(n, x): return int(open(max(d for d in os.listdir('.') if "
       "d.startswith('run')) + '/g.txt').read()) * x"},
      {"run1/g.txt", "2"}},
     {{"run2/g.txt", "3"}}},
    {"OctaveNameAmongThoseBesideIt",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = (2 + any(strcmp(readdir('.'), 'legacy.flag'))) * x;")}},
     {{"legacy.flag", ""}}},
    {"OctaveEntryAmongThoseBesideIt",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = (2 + any(strcmp({dir('.').name}, 'legacy.flag'))) * x;")}},
     {{"legacy.flag", ""}}},
    {"PythonDataThatIsAlsoAppendedTo",
     "reference = 'r.py:scale'",
     {{"r.py", "G = int(open('g').read())\nopen('g', 'a').close()\ndef scale(n, x): return G * x"},
      {"g", "2"}},
     {{"g", "3"}}},
    {"PythonBytesThatGainACarriageReturn",
     "reference = 'r.py:scale'",
     {{"r.py", "def scale(n, x): return len(open('g', 'rb').read()) * x"}, {"g", "ab"}},
     {{"g", "a\rb"}}},
    {"OctaveData",
     "reference = 'r.m:r'",
     {{"r.m", in_matlab("y = load(sprintf('d/%d.txt', 1)) * x;")}, {"d/1.txt", "2\n"}},
     {{"d/1.txt", "3\n"}}},
};

class Staleness : public Project {
 protected:
  void SetUp() override { SIL_NEEDS_NUMPY(); }

  void write_all(const Files& files) const {
    for (const auto& [name, text] : files) {
      fs::remove(path(name));
      if (text == kGone) continue;
      text.starts_with("->") ? fs::create_symlink(text.substr(2), path(name)) : write(name, text);
    }
  }

  void write_test(const std::string& keys, const std::string& folder = "") const {
    write(folder + "k.cu", kTwo + kKernel);
    write(folder + "r.cpp", in_cpp("", "2"));
    write(folder + "sil.toml",
          kScaleDefaults + ("[tests.t]\nkernel = 'scale'\nparams = { n = 8 }\n" + keys));
  }

  [[nodiscard]] Ran sil(const Words& more, const std::string& target = "cpu") const {
    Words arguments = {"run", "--target", target, "--json", "results.json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const os::Finished finished = os::run(command("sil", arguments), std::chrono::minutes(5));
    return read_results(finished.status.code, finished.output);
  }

  void record(const Words& arguments = {"record"}) const {
    const os::Finished recorded = os::run(command("sil", arguments), std::chrono::minutes(5));
    ASSERT_EQ(recorded.status.code, 0) << recorded.output;
  }

  // What others leave in the folder must outdate nothing.
  void expect_noticed_by_resume(const Edit& edit, const std::string& target) const {
    write_test(edit.keys);
    write_all(edit.before);
    // For code that looks at every name beside it, only our own reports do not count.
    const bool sees_all = edit.name.ends_with("BesideIt");
    if (!sees_all) write("old notes.md", "");
    const Ran first = sil({}, target);
    ASSERT_EQ(first.verdict("t"), "pass") << first.output;
    write_all({{"old notes.md", kGone}, {"notes.md", sees_all ? "### silpil: 1 passed\n" : ""}});
    EXPECT_EQ(sil({"--resume"}, target).test("t")["resumed"], true)
        << first.test("t")["depends_on"];
    write_all(edit.after);
    EXPECT_EQ(sil({"--resume"}, target).verdict("t"), "fail mismatch");
  }
};

class EditedCode : public Staleness, public ::testing::WithParamInterface<Edit> {};
class EditedReference : public Staleness, public ::testing::WithParamInterface<Edit> {
 protected:
  void SetUp() override {
    SIL_NEEDS_NUMPY();
    if (GetParam().name.starts_with("Octave")) SIL_NEEDS_OCTAVE();
  }
};

TEST_P(EditedCode, IsBuiltAndRunAgainOnTheCpu) { expect_noticed_by_resume(GetParam(), "cpu"); }

TEST_P(EditedCode, IsBuiltAndRunAgainOnTheGpu) {
  if (!machine_has_gpu()) GTEST_SKIP() << "this machine has no GPU";
  expect_noticed_by_resume(GetParam(), "gpu");
}

TEST_P(EditedReference, IsRunAgain) { expect_noticed_by_resume(GetParam(), "cpu"); }

TEST_P(EditedReference, MakesItsRecordingStale) {
  write_test(GetParam().keys);
  write_all(GetParam().before);
  // Code that looks at every name beside it depends on them all.
  const bool sees_all = GetParam().name.ends_with("BesideIt");
  if (!sees_all) write("old notes.md", "");
  record();
  write_all(
      {{"old notes.md", kGone}, {"unrelated.py", ""}, {"unrelated.m", ""}, {"other/gain.m", ""}});
  if (!sees_all) write("unrelated.txt", "");
  const Ran replayed = sil({"--recordings", "recordings"});
  ASSERT_EQ(replayed.verdict("t"), "pass") << replayed.output;
  write_all(GetParam().after);
  EXPECT_THAT(sil({"--recordings", "recordings", "--resume"}).message("t", "reference-error"),
              HasSubstr("is stale"));
}

std::string name_of(const ::testing::TestParamInfo<Edit>& edit) { return edit.param.name; }
[[maybe_unused]] void PrintTo(const Edit& edit, std::ostream* to) { *to << edit.name; }

INSTANTIATE_TEST_SUITE_P(After, EditedCode, ::testing::ValuesIn(kOfTheCode), name_of);
INSTANTIATE_TEST_SUITE_P(After, EditedReference, ::testing::ValuesIn(kOfTheReference), name_of);

TEST_F(Staleness, ALibraryThatAScriptLoadsCounts) {
  write_test("reference = 'r.py:scale'");
  write("r.py",
        "import ctypes\nG = ctypes.CDLL('./libgain.so').gain()\ndef scale(n, x): return G * x");
  const auto build_library = [&](const std::string& gain) {
    write("gain.cpp", "extern \"C\" int gain() { return " + gain + "; }");
    prepare_with({"g++", "-shared", "-fPIC", "gain.cpp", "-o", "libgain.so"});
  };
  build_library("2");
  EXPECT_EQ(sil({}).verdict("t"), "pass");
  build_library("3");
  EXPECT_EQ(sil({"--resume"}).verdict("t"), "fail mismatch");
}

TEST_F(Staleness, AReferenceThatChangesItsOwnInputIsNeverResumed) {
  write_test("reference = 'r.py:scale'");
  write("g", "2");
  write("r.py",
        "G = int(open('g').read())\nopen('g', 'w').write('3')\ndef scale(n, x): return G * x");
  ASSERT_EQ(sil({}).verdict("t"), "pass");
  EXPECT_EQ(sil({"--resume"}).verdict("t"), "fail mismatch");
}

TEST_F(Staleness, ARecordingDoesWithoutWhatItsReferenceMakesButFollowsAnEditOfIt) {
  write_test("reference = 'r.py:scale'");
  write("r.py", R"(import os
if not os.path.exists('g'): print(2, file=open('g', 'w'))
def scale(n, x):
    os.makedirs('logs', exist_ok=True)
    print(n, file=open('logs/calls', 'a'))
    return int(open('g').read()) * x)");
  record();
  fs::remove_all(path("logs"));
  fs::remove(path("g"));
  EXPECT_EQ(sil({"--recordings", "recordings"}).verdict("t"), "pass");
  write("g", "3");
  EXPECT_THAT(sil({"--recordings", "recordings"}).message("t", "reference-error"),
              HasSubstr("g has changed"));
}

TEST_F(Staleness, ARecordingFollowsTheOrderOfTimesWhereTheyWereKept) {
  write_test("reference = 'r.py:scale'");
  write_all({{"d/a", "3"},
             {"d/b", "2"},
             {"r.py",
              "import glob, os\ndef scale(n, x): return int(open(max(glob.glob('d/*'), "
              "key=os.path.getmtime)).read()) * x"}});
  const auto set_age = [&](const char* file, int hours) {
    fs::last_write_time(path(file), fs::file_time_type::clock::now() - std::chrono::hours(hours));
  };
  const Words replay = {"--recordings", "recordings", "--resume"};
  set_age("d/a", 9);
  set_age("d/b", 8);
  record();
  set_age("d/a", 10);
  EXPECT_EQ(sil(replay).verdict("t"), "pass");
  set_age("d/a", 7);
  EXPECT_THAT(sil(replay).message("t", "reference-error"), HasSubstr("d/a has become newer"));
  // As in a new clone.
  set_age("d/b", 7);
  EXPECT_EQ(sil(replay).verdict("t"), "pass");
}

TEST_F(Staleness, ARelativePathOfCompiledCodeCountsFromWhereWeRun) {
  write_test("");
  write_all({{"r.cpp", in_cpp(kReadsGain, "read()")}, {"gain.txt", "2"}, {"other/gain.txt", "3"}});
  EXPECT_EQ(sil({}).verdict("t"), "pass");
  os::Command elsewhere =
      command("sil", {"run", "..", "--target", "cpu", "--resume", "../results.json"});
  elsewhere.folder = path("other");
  EXPECT_EQ(os::run(elsewhere, std::chrono::minutes(5)).status.code, 1);
}

TEST_F(Staleness, DataThatAnEntryOpensCounts) {
  write("e.cpp", kReadsGain + "\nvoid gain(float* y) { *y = read(); }");
  write("gain.txt", "2");
  write("sil.toml",
        "[tests.t]\nsource = 'e.cpp'\nentry = 'gain'\nargs = ['out float y[1]']\nexpected.y = 2");
  EXPECT_EQ(sil({}).verdict("t"), "pass");
  write("gain.txt", "3");
  EXPECT_EQ(sil({"--resume"}).verdict("t"), "fail mismatch");
}

TEST_F(Staleness, ARecordingFollowsIncludeFoldersAndDefines) {
  const auto replayed_with = [&](const std::string& keys, const std::string& define) {
    write_test(keys);
    write("r.cpp", in_cpp("#include \"gain.h\"", "GAIN * MORE"));
    if (!fs::exists(path("recordings"))) record({"record", "-D", define});
    return sil({"--recordings", "recordings", "-D", define}).verdict("t");
  };
  write_all({{"old/gain.h", kTwo}, {"new/gain.h", kThree}, {"kernel/other.h", ""}});
  EXPECT_EQ(replayed_with("include = 'old'", "MORE=1"), "pass");
  EXPECT_EQ(replayed_with("include = ['kernel', 'old']", "MORE=1"), "pass");
  EXPECT_EQ(replayed_with("include = 'new'", "MORE=1"), "error reference-error");
  EXPECT_EQ(replayed_with("include = 'old'", "MORE=2"), "error reference-error");
}

TEST_F(Staleness, TwoSuitesKeepTheirOwnRecordingsAndMayMove) {
  for (const std::string folder : {"first/", "second/"}) {
    write_test("reference = 'r.py:scale'", folder);
    write(folder + "r.py", "import gain\ndef scale(n, x): return gain.G * x");
    write(folder + "gain.py", "G = 2  # Of " + folder);
  }
  record();
  record({"record", "second"});
  EXPECT_EQ(std::distance(fs::directory_iterator(path("recordings")), {}), 2);
  EXPECT_EQ(sil({"--recordings", "recordings"}).code, 0);
  fs::rename(path("first"), path("moved"));
  EXPECT_EQ(sil({"--recordings", "recordings"}).code, 0);
}

TEST_F(Staleness, DamagedGeneratedCodeIsMadeAgain) {
  write("twice.m", "function y = twice(x)\ny = x + x;\nend\n");
  write("sil.toml", R"([tests.t]
source = "twice.m"
entry = "twice"
args = ["in float x[2]", "out float y[2]"]
inputs = { x = [1, 2] }
expected = { y = [2, 4] })");
  ASSERT_EQ(sil({}).code, 0);
  int damaged = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path(".cache"))) {
    if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
    damaged += entry.path().extension() == ".cu" ? 1 : 0;
  }
  EXPECT_EQ(damaged, 1);
  EXPECT_EQ(sil({}).code, 0);
}

}  // namespace
}  // namespace sil::testing
