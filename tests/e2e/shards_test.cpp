#include <fmt/core.h>

#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Shards : public Project {
 protected:
  Shards() { write_suite(""); }

  void write_suite(const std::string& folder) const {
    write(folder + "k.cu",
          kScaleKernel + std::string("__global__ void wrong(int n, const float* x, float* y) { "
                                     "INDEX; if (i < n) y[i] = x[i]; }"));
    write(folder + "r.cpp", kScaleReference);
    write(folder + "sil.toml",
          kScaleDefaults + std::string("[tests]\na.kernel = 'scale'\nb.kernel = 'wrong'\nc.kernel "
                                       "= 'scale'\nd.kernel = 'scale'\n"));
  }

  // Leaves its results in INDEX.json.
  Ran shard(int index, int count, Words more = {}) const {
    more.insert(more.end(), {"--target", "cpu", "--shard", fmt::format("{}/{}", index, count)});
    Ran ran = run("sil", more);
    write(fmt::format("{}.json", index), ran.results.dump());
    return ran;
  }

  [[nodiscard]] Ran merge(const Words& files) const { return run("sil", files, "merge"); }

  static Words names_in(const Ran& ran) {
    Words names;
    for (const Json& test : ran.results["tests"]) names.push_back(test["name"]);
    return names;
  }
};

TEST_F(Shards, TogetherGiveTheVerdictsOfTheWholeRun) {
  EXPECT_EQ(shard(1, 2).code, 0);
  EXPECT_EQ(shard(2, 2).code, 1);
  const Ran merged = merge({"2.json", "1.json", "--junit", "junit.xml"});
  const Ran whole = run("sil", {"--target", "cpu"});
  EXPECT_EQ(merged.code, 1) << merged.output;
  EXPECT_THAT(names_in(merged), ElementsAre("a", "b", "c", "d"));
  for (const std::string& name : names_in(whole))
    EXPECT_EQ(merged.test(name)["findings"], whole.test(name)["findings"]);
  EXPECT_THAT(os::read_file(path("junit.xml")), HasSubstr("tests=\"4\" failures=\"1\""));
}

TEST_F(Shards, AreRefusedIfMissingDoubledOrOfOtherCode) {
  shard(1, 2);
  shard(2, 2);
  const auto refusal_of = [&](const Words& files) {
    const Ran ran = merge(files);
    EXPECT_EQ(ran.code, 2);
    EXPECT_EQ(ran.results["complete"], false);
    return ran.output;
  };
  EXPECT_THAT(refusal_of({"1.json"}), HasSubstr("shard 2 of 2 is missing"));
  EXPECT_THAT(refusal_of({"1.json", "2.json", "1.json"}), HasSubstr("shard 1 of 2 is given twice"));
  shard(2, 2, {"--seed", "1"});
  EXPECT_THAT(refusal_of({"1.json", "2.json"}), HasSubstr("different runs"));
  write("r.cpp", kScaleReference + std::string("// Another commit.\n"));
  shard(2, 2);
  EXPECT_THAT(refusal_of({"1.json", "2.json"}), HasSubstr("different runs"));
}

TEST_F(Shards, MayRunInCheckoutsOfTheirOwn) {
  write_suite("elsewhere/");
  shard(1, 2, {"sil.toml"});
  shard(2, 2, {"elsewhere"});
  EXPECT_EQ(merge({"1.json", "2.json"}).code, 1);
}

TEST_F(Shards, AreBalancedByABaseline) {
  Ran before = run("sil", {"--target", "cpu"});
  for (Json& test : before.results["tests"]) test["seconds"] = test["name"] == "b" ? 100 : 1;
  write("baseline.json", before.results.dump());
  EXPECT_THAT(names_in(shard(1, 2, {"--baseline", "baseline.json"})), ElementsAre("b"));
  EXPECT_THAT(names_in(shard(2, 2, {"--baseline", "baseline.json"})), ElementsAre("a", "c", "d"));
  EXPECT_EQ(merge({"1.json", "2.json"}).code, 1);
}

TEST_F(Shards, OneWithoutATestDoesNotPassButMerges) {
  EXPECT_EQ(shard(1, 2, {"--filter", "a"}).code, 0);
  const Ran empty = shard(2, 2, {"--filter", "a"});
  EXPECT_EQ(empty.code, 2);
  EXPECT_THAT(empty.output, HasSubstr("fewer tests than shards"));
  EXPECT_EQ(merge({"1.json", "2.json"}).code, 0);
  for (const char* bad : {"0/2", "3/2", "1", "1/", "-1/2", "a/b"})
    EXPECT_THAT(run("sil", {"--shard", bad}).output, HasSubstr("--shard")) << bad;
}

}  // namespace
}  // namespace sil::testing
