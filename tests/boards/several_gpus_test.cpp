#include "tests/boards/lab.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class SeveralGpus : public Lab {
 protected:
  // The driver runs nothing, and the compiler notes which GPU it builds for, then waits for `count`
  // of its kind and fails.
  void fake_gpus(int count) {
    environment_["LD_LIBRARY_PATH"] = installation() / "test-bin/fake-driver";
    environment_["FAKE_CUDA_COUNT"] = std::to_string(count);
    environment_["SIL_PARALLEL_RUNS"] = "1";
    environment_["SIL_NVCC"] = path("nvcc");
    write("nvcc", "#!/bin/sh\ncd " + path("seen").string() + R"( && touch "gpu$CUDA_VISIBLE_DEVICES"
for i in $(seq 300); do [ $(ls | wc -l) -ge $FAKE_CUDA_COUNT ] || sleep 0.1; done
exit 1)");
    std::filesystem::permissions(path("nvcc"), std::filesystem::perms::owner_all);
    std::filesystem::create_directory(path("seen"));
    write_scale_suite("a.kernel = 'scale'\nb.kernel = 'scale'\nc.kernel = 'scale'");
  }

  [[nodiscard]] Words seen() const {
    Words names;
    for (const auto& entry : std::filesystem::directory_iterator(path("seen")))
      names.push_back(entry.path().filename());
    return names;
  }
};

TEST_F(SeveralGpus, EachVisibleOneTakesTests) {
  fake_gpus(3);
  environment_["CUDA_VISIBLE_DEVICES"] = "4,2,5";
  const Ran ran = run("sil", {"--gpus", "all"});
  EXPECT_THAT(seen(), UnorderedElementsAre("gpu4", "gpu2", "gpu5"));
  EXPECT_THAT(ran.output, AllOf(HasSubstr("GPU 0 ran 1 test, GPU 1 ran 1 test, GPU 2 ran 1 test."),
                                HasSubstr("--gpus 2 --filter")));
  EXPECT_THAT(run("sil", {"--gpus", "0,3"}).output, HasSubstr("there is no GPU 3"));
}

TEST_F(SeveralGpus, UnlikeOnesAreRefused) {
  fake_gpus(2);
  const Ran ran = run("sil", {"--gpus", "0,7"});
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("only like devices"), HasSubstr("GPU 7 has Thor")));
}

TEST_F(SeveralGpus, TheOneThatCTestAllotsIsUsed) {
  fake_gpus(1);
  environment_["CUDA_VISIBLE_DEVICES"] = "4,2";
  environment_["CTEST_RESOURCE_GROUP_COUNT"] = "1";
  environment_["CTEST_RESOURCE_GROUP_0_GPUS"] = "id:1,slots:1";
  EXPECT_EQ(run("sil", {}).code, 2);
  EXPECT_THAT(seen(), UnorderedElementsAre("gpu2"));
}

TEST_F(SeveralGpus, AllOfThisMachinesGiveTheVerdictsOfOne) {
  write_scale_suite("a.kernel = 'scale'\nb = { kernel = 'scale', grid = 1 }\nc.kernel = 'scale'");
  const Ran one = run("sil", {});
  const Ran all = run("sil", {"--gpus", "all"});
  EXPECT_EQ(all.code, 1) << all.output;
  for (const char* name : {"a", "b", "c"}) EXPECT_EQ(all.verdict(name), one.verdict(name));
}

}  // namespace
}  // namespace sil::testing
