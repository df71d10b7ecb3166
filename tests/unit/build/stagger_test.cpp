#include "target-agent/build/stagger.h"

#include <gmock/gmock.h>

#include <random>

#include "common/os/files.h"
#include "common/os/process.h"
#include "common/ptx/parse.h"
#include "proto/wire/stagger.h"

namespace sil::build {
namespace {
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// One instruction to a line, from line 10 on. `a` and `b` are arrays in shared memory, and %x and
// %y point to the parameters.
std::string module_with(const std::vector<std::string>& body, const std::string& target = "sm_75") {
  std::string text = ".version 6.4\n.target " + target + R"(
.address_size 64
.const .b32 gain; .global .b32 count;
.visible .entry k(.param .u64 x, .param .u64 y) {
.shared .align 4 .b8 a[512]; .shared .align 4 .b8 b[512];
.reg .pred %p; .reg .b32 %v, %a; .reg .b64 %x, %y;
ld.param.u64 %x, [x]; ld.param.u64 %y, [y];
mov.u32 %v, %tid.x; mov.u32 %a, a; add.u32 %a, %a, %v; setp.eq.u32 %p, %v, 0;
)";
  for (const std::string& line : body) text += line + "\n";
  return text + "ret;\n}\n";
}

const std::string kWrite = "st.shared.u32 [%a], %v;";
const std::string kRead = "ld.shared.u32 %v, [a+4];";
const std::string kBarrier = "bar.sync 0;";
const std::string kSyncWarp = "bar.warp.sync -1;";

class Staggering : public ::testing::Test {
 protected:
  // Each point as "LINE warps WRITES/READS lanes WRITES/READS". The start has line 0.
  std::vector<std::string> points_in(const std::string& text) {
    v1::StaggerTable table;
    module_ = stagger(text, options_, table);
    const auto text_of = [](const char* who, const v1::StaggerTable::Stretch& stretch) {
      std::string lines = who;
      for (const v1::SourceLine& line : stretch.writes())
        lines += " " + std::to_string(line.line());
      lines += " /";
      for (const v1::SourceLine& line : stretch.reads()) lines += " " + std::to_string(line.line());
      return lines;
    };
    std::vector<std::string> points;
    for (const v1::StaggerTable::Point& point : table.points()) {
      points.push_back(std::to_string(point.line().line()) +
                       (point.has_of_warps() ? text_of(" warps", point.of_warps()) : "") +
                       (point.has_of_lanes() ? text_of(" lanes", point.of_lanes()) : ""));
    }
    return points;
  }

  StaggerOptions options_{.are_parameters_apart = true, .own_path = "k.ptx"};
  StaggeredModule module_;
};

TEST_F(Staggering, AWriteAndAReadWithNoBarrierBetweenGetAPoint) {
  EXPECT_THAT(points_in(module_with({kWrite, kRead})),
              ElementsAre("0 warps 10 / 11 lanes 10 / 11"));
  EXPECT_TRUE(module_.kernels.at(0).is_copied());
  EXPECT_THAT(points_in(module_with({kWrite, kBarrier, kRead})), IsEmpty());
  EXPECT_FALSE(module_.kernels.at(0).is_copied());
}

TEST_F(Staggering, AStretchFollowsALoopBackToItsStart) {
  EXPECT_THAT(points_in(module_with({"L:", kWrite, kBarrier, kRead, "@%p bra L;"})),
              ElementsAre("12 warps 11 / 13 lanes 11 / 13"));
  EXPECT_THAT(points_in(module_with({"L:", kWrite, kBarrier, kRead, kBarrier, "@%p bra L;"})),
              IsEmpty());
}

TEST_F(Staggering, ABarrierOfLanesOrUnderAConditionSeparatesNoWarps) {
  EXPECT_THAT(points_in(module_with({kWrite, kSyncWarp, kRead})), ElementsAre("0 warps 10 / 12"));
  EXPECT_THAT(points_in(module_with({kWrite, "@%p " + kBarrier, kRead})),
              ElementsAre("0 warps 10 / 12 lanes 10 / 12"));
}

TEST_F(Staggering, DifferentArraysDoNotConflictUnlessAnEntryMayPassOneTwice) {
  EXPECT_THAT(points_in(module_with({kWrite, "ld.shared.u32 %v, [b];"})), IsEmpty());
  const std::string copy = module_with({"ld.global.u32 %v, [%x];", "st.global.u32 [%y], %v;"});
  EXPECT_THAT(points_in(copy), IsEmpty());
  options_.are_parameters_apart = false;
  EXPECT_THAT(points_in(copy), ElementsAre("0 warps 11 / 10 lanes 11 / 10"));
}

TEST_F(Staggering, AnUpdateIsElementwiseOnlyIfEachThreadHasItsOwnElement) {
  const auto is_elementwise = [&](const std::string& index, const std::string& read) {
    v1::StaggerTable table;
    stagger(module_with({".reg .b32 %t, %i, %w; .reg .b64 %o, %e, %f;", "mov.u32 %t, %tid.x;",
                         index, "mul.wide.s32 %o, %i, 4; add.s64 %e, %y, %o; add.s64 %f, %x, %o;",
                         "ld.global.u32 %w, " + read + "; st.global.u32 [%e], %w;"}),
            options_, table);
    return table.points().at(0).of_warps().is_elementwise();
  };
  const std::string own = "mad.lo.s32 %i, %ctaid.x, %ntid.x, %t;";
  EXPECT_TRUE(is_elementwise(own, "[%e]"));
  EXPECT_FALSE(is_elementwise(own, "[%e+4]"));
  EXPECT_FALSE(is_elementwise(own, "[%e+-4]"));
  EXPECT_FALSE(is_elementwise(own, "[%y]"));
  EXPECT_FALSE(is_elementwise("shr.u32 %i, %t, 1;", "[%e]"));
  EXPECT_FALSE(is_elementwise("mov.u32 %i, %ctaid.x;", "[%e]"));
  EXPECT_FALSE(is_elementwise("sub.s32 %i, %t, %t;", "[%e]"));
  EXPECT_FALSE(is_elementwise("ld.const.u32 %i, [%t];", "[%e]"));
  options_.are_parameters_apart = false;
  EXPECT_TRUE(is_elementwise(own, "[%f]"));
}

TEST_F(Staggering, AnAddressFromMemoryMayPointAnywhere) {
  EXPECT_THAT(points_in(module_with({"ld.global.u64 %y, [%y];", "st.u32 [%y], %v;", kRead})),
              ElementsAre("0 warps 11 / 12 lanes 11 / 12"));
}

TEST_F(Staggering, AtomicsConflictOnlyWithPlainAccesses) {
  const std::string add = "red.shared.add.u32 [a], 1;";
  EXPECT_THAT(points_in(module_with({add, add})), IsEmpty());
  EXPECT_THAT(points_in(module_with({add, kRead})), ElementsAre("0 warps 10 / 11 lanes 10 / 11"));
}

TEST_F(Staggering, LanesStayInStepOnOldGpusAndInVolatileCode) {
  EXPECT_THAT(points_in(module_with({kWrite, kRead}, "sm_53")), ElementsAre("0 warps 10 / 11"));
  EXPECT_THAT(module_.kernels.at(0).unchecked(), IsEmpty());
  EXPECT_THAT(points_in(module_with({"st.volatile.shared.u32 [%a], %v;", kRead})),
              ElementsAre("0 warps 10 / 11"));
  EXPECT_THAT(module_.kernels.at(0).unchecked(), ElementsAre(HasSubstr("in k around k.ptx:10")));
}

TEST_F(Staggering, ACopyListsItsVariablesAndKeepsToItsOriginalsRegisters) {
  options_.registers = {{"k", 43}};
  points_in(module_with({"ld.const.u32 %v, [gain];", kWrite, kRead}));
  EXPECT_THAT(module_.kernels.at(0).constants(), ElementsAre("gain"));
  EXPECT_THAT(module_.kernels.at(0).variables(), IsEmpty());
  EXPECT_THAT(ptx::parse(module_.text).functions.at(0).attributes.at("maxnreg"), ElementsAre(48));
}

TEST_F(Staggering, RandomKernelsStillAssemble) {
  if (!os::find_program("ptxas")) GTEST_SKIP() << "no ptxas";
  const std::vector<std::string> instructions = {kWrite,
                                                 kRead,
                                                 kBarrier,
                                                 kSyncWarp,
                                                 "bar.sync 1, 64;",
                                                 "bar.red.popc.u32 %v, 0, %p;",
                                                 "shfl.sync.bfly.b32 %v, %v, 1, 31, -1;",
                                                 "st.global.u32 [%y], %v;",
                                                 "atom.global.add.u32 %v, [count], 1;",
                                                 "bra FIRST;",
                                                 "bra LAST;",
                                                 "exit;"};
  const os::TemporaryFolder folder;
  std::mt19937 random(1);
  for (int kernel = 0; kernel < 12; ++kernel) {
    std::vector<std::string> body = {kWrite, kRead, "FIRST:"};
    for (int i = 0; i < 16; ++i) {
      const char* guard = std::array{"", "@%p ", "@!%p "}[random() % 3];
      body.push_back(guard + instructions[random() % instructions.size()]);
    }
    body.emplace_back("LAST:");
    points_in(module_with(body, kernel % 2 == 0 ? "sm_75" : "sm_53"));
    os::write_file(folder.path() / "k.ptx", module_.text);
    const os::Finished finished = os::run(
        {{"ptxas", "-arch=sm_75", "-o", folder.path() / "k.cubin", folder.path() / "k.ptx"}},
        std::chrono::minutes(1));
    EXPECT_TRUE(finished.status.succeeded()) << finished.output << module_with(body);
  }
}

TEST(StaggeredCode, ComesOffTheBuildThatItWasAppendedTo) {
  v1::StaggeredCode code;
  code.add_images()->set_code("copy");
  std::string build = "own";
  wire::append_staggered_code(build, code);
  const std::string whole = build;
  EXPECT_EQ(wire::take_staggered_code(build).images(0).code(), "copy");
  EXPECT_EQ(build, "own");
  for (std::size_t cut = 4; cut <= whole.size(); ++cut) {
    build = whole.substr(cut);
    EXPECT_THAT(wire::take_staggered_code(build).obstacle(), HasSubstr("without PTX"));
    EXPECT_EQ(build, whole.substr(cut));
  }
}

}  // namespace
}  // namespace sil::build
