#include "tests/project/project.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class InCi : public Project {
 protected:
  InCi() {
    write("r.cpp", kScaleReference);
    write(
        "k.cu",
        kScaleKernel +
            std::string(
                R"(__global__ void wrong(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = x[i]; }
__global__ void stray(int n, const float* x, float* y) {
  INDEX;
  if (i <= n) y[i] = 2 * x[i];
})"));
    write("broken.cu", "\n__global__ void f(int n, const float* x, float* y) { nonsense; }");
    write("sil.toml", kScaleDefaults + std::string(R"([tests]
scale.kernel = "scale"
"50%, a\n::b".kernel = "wrong"
stray.kernel = "stray"
broken = { kernel = "f", source = "broken.cu" }
misfit = { kernel = "scale", args = ["int n", "in float x[n]", "out int y[n]"] }
)"));
  }
};

TEST_F(InCi, FailuresAreAnnotatedOnTheirLines) {
  environment_["GITHUB_WORKSPACE"] = path("..").string();
  environment_["CI_PROJECT_DIR"] = "";
  const Ran ran = run("sil", {"--target", "cpu", "--github", "--gitlab", "quality.json"});
  const std::string at = "\n::error file=" + path().parent_path().filename().string();
  EXPECT_THAT(
      ran.output,
      AllOf(HasSubstr(at + "/k.cu,line=4,title=50%25%2C a\\x0a%3A%3Ab%3A mismatch"),
            HasSubstr(at + "/k.cu,line=7,title=stray%3A out-of-bounds"),
            HasSubstr(at + "/broken.cu,line=2,title=broken"),
            HasSubstr(at + "/sil.toml,line=14,title=misfit"), Not(HasSubstr("title=scale"))));
  const Json quality = Json::parse(os::read_file(path("quality.json")));
  ASSERT_EQ(quality.size(), 4);
  EXPECT_EQ(quality[1]["location"], Json::parse(R"({"path": "k.cu", "lines": {"begin": 7}})"));
  EXPECT_EQ(quality[1]["check_name"], "silpil/out-of-bounds");
  EXPECT_NE(quality[0]["fingerprint"], quality[1]["fingerprint"]);
}

TEST_F(InCi, AMistakeIsAnnotatedToo) {
  write("sil.toml", "[tests.a]\ngird = 1");
  EXPECT_THAT(run("sil", {"--github"}).output,
              HasSubstr("::error title=The run is incomplete::sil.toml:2: unknown key"));
}

// The scripts of the jobs for a device, with the CPU target in its place.
TEST_F(InCi, TheRecipesKeepTheirFirstResultsAsBaseline) {
  SIL_NEEDS(os::run({{"/usr/bin/python3", "-c", "import yaml"}}, 1min).status.succeeded(),
            "python3-yaml");
  write("sil.toml", kScaleDefaults + std::string("[tests]\nscale.kernel = 'scale'"));
  write("jobs.py", R"py(import json, os, subprocess, sys, yaml
github, gitlab = (yaml.safe_load(open(f"{sys.argv[1]}/{name}.yml")) for name in ("github", "gitlab"))
os.environ.update(GITHUB_STEP_SUMMARY="summary.md", COMMAND="sil bench --target cpu", REPORTS=gitlab["variables"]["REPORTS"])
def step(job): return [s["run"] for s in github["jobs"][job]["steps"] if "run" in s][-1]
def run(script): subprocess.run(["bash", "-ec", script.replace("${{ matrix.command }}", "$COMMAND")], check=True)
for script in (step("cpu"), gitlab["cpu"]["script"][0]):
    run(script + "\ngrep -q ^DA: out/device.info; rm -r out")
for script in (step("device"), "\n".join(gitlab["device"]["script"])):
    for baseline in ("", "baseline.json"):
        run(script)
        assert json.load(open("out/results.json"))["baseline"] == baseline
    os.remove("baseline.json")
)py");
  prepare_with({"env", "PATH=" + (installation() / "bin").string() + ":" + std::getenv("PATH"),
                "SIL_CACHE_DIR=" + path(".cache").string(), "/usr/bin/python3", "jobs.py",
                source_root() / "docs/examples/ci"});
}

}  // namespace
}  // namespace sil::testing
