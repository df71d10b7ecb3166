// What helps to write suites and commands: lists, the schema, completion and help.
#include <sstream>

#include "host/suite/keys.h"
#include "tests/project/project.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Editing : public Project {
 protected:
  Editing() {
    write("k.cu", kScaleKernel);
    write("r.cpp", kScaleReference);
    write("sil.toml",
          kScaleDefaults +
              std::string("[tests]\nscale.kernel = 'scale'\n'scale it'.kernel = 'scale'"));
  }

  [[nodiscard]] std::string output_of(const std::string& program, const Words& arguments) const {
    const os::Finished finished = os::run(command(program, arguments), 1min);
    EXPECT_EQ(finished.status.code, 0) << finished.output;
    return finished.output;
  }

  [[nodiscard]] std::string in_shell(const Words& arguments) const {
    return os::run({arguments,
                    {{"PATH", (installation() / "bin").string() + ":" + std::getenv("PATH")},
                     {"HOME", path()}},
                    path()},
                   1min)
        .output;
  }
};

TEST_F(Editing, ListShowsTheCasesThatARunHas) {
  EXPECT_THAT(output_of("sil", {"list"}),
              AllOf(HasSubstr("  scale: kernel scale, 2 cases\n"),
                    HasSubstr("n=100, x=normal(0, 1)\n"), HasSubstr("2 tests, 4 cases")));
  const Json listed = Json::parse(output_of("sil", {"list", "--json", "--filter", "scale"}));
  const Json ran = run("sil", {"--target", "cpu"}).test("scale");
  ASSERT_EQ(listed["tests"].size(), 1);
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(listed["tests"][0]["cases"][i]["id"], ran["cases"][i]["id"]);
  EXPECT_THAT(output_of("sil", {"list", "--no-cases", "--shard", "2/2"}),
              AllOf(HasSubstr("scale it:"), Not(HasSubstr("scale:")), Not(HasSubstr("n="))));
}

TEST_F(Editing, TheSchemaHasEveryKey) {
  const Json schema = Json::parse(output_of("sil", {"schema"}));
  Words keys;
  for (const auto& key : schema["definitions"]["test"]["properties"].items())
    keys.push_back(key.key());
  EXPECT_THAT(keys, ::testing::UnorderedElementsAreArray(suite::known_keys()));
}

TEST_F(Editing, TheSchemaTakesEverySuiteOfOursAndNoSlip) {
  SIL_NEEDS(
      os::run({{"/usr/bin/python3", "-c", "import jsonschema, tomllib"}}, 1min).status.succeeded(),
      "python3-jsonschema");
  write("schema.json", output_of("sil", {"schema"}));
  write("check.py", R"(import json, pathlib, sys, tomllib, jsonschema
schema = json.load(open("schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
suites = [s for top in ("kernels", "tests", "docs") for s in pathlib.Path(sys.argv[1], top).rglob("*sil.toml")]
assert len(suites) > 30
for suite in suites:
    validator.validate(tomllib.loads(suite.read_text()))
for slip in ("gird = 1", "block = [1, 1, 1, 1]", "layout = 'row'", "tolerance.y.absolute = 1"):
    assert not validator.is_valid(tomllib.loads("[tests.t]\n" + slip)), slip
)");
  prepare_with({"/usr/bin/python3", "check.py", source_root()});
}

TEST_F(Editing, BashCompletesCommandsOptionsAndNames) {
  write("boards.toml", "[boards.orin]\nssh = 'x'");
  const auto completed = [&](const std::string& words) {
    return in_shell(
        {"bash", "-c",
         "source <(sil completion bash); COMP_WORDS=(" + words +
             R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _silpil $COMP_WORDS; echo "${COMPREPLY[*]}")"});
  };
  EXPECT_EQ(completed("sil me"), "merge\n");
  EXPECT_EQ(completed("sil run --strict --sh"), "--shard\n");
  EXPECT_EQ(completed("sil run --target ''"), "auto cpu gpu\n");
  EXPECT_EQ(completed("sil run . --filter s"), "scale scale\\ it\n");
  EXPECT_EQ(completed("pil run --board ''"), "orin\n");
  EXPECT_EQ(completed("pil board re"), "remove\n");
  EXPECT_EQ(completed("sil run k"), "\n");
}

TEST_F(Editing, EveryCommandHasAnExample) {
  for (const std::string program : {"sil", "pil"}) {
    std::istringstream commands(output_of(program, {"__complete", ""}));
    for (std::string name; commands >> name;) {
      const std::string help = output_of(program, {name, "--help"});
      EXPECT_THAT(help,
                  HasSubstr(std::string("Examples:\n  ").append(program).append(" ").append(name)));
    }
    EXPECT_THAT(output_of(program, {"--version"}),
                ::testing::MatchesRegex(program + " [0-9]+[.][0-9]+[.][0-9]+\n"));
  }
}

}  // namespace
}  // namespace sil::testing
