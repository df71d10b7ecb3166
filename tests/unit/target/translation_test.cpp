#include "host/target/translation.h"

#include <gmock/gmock.h>

#include <set>

namespace sil::target {
namespace {

FindingKind finding_kind_for(int kind) {
  v1::Fault fault;
  fault.set_kind(static_cast<v1::Fault::Kind>(kind));
  return from_wire(fault).finding.kind;
}

TEST(Faults, EachKindHasAFindingOfItsOwn) {
  std::set<FindingKind> kinds;
  for (int kind = 1; kind <= v1::Fault::Kind_MAX; ++kind)
    EXPECT_TRUE(kinds.insert(finding_kind_for(kind)).second) << kind;
  EXPECT_EQ(finding_kind_for(v1::Fault::INPUT_MODIFIED), FindingKind::input_modified);
}

TEST(Faults, AKindThatOnlyANewerAgentKnowsFails) {
  EXPECT_EQ(verdict_of(finding_kind_for(v1::Fault::Kind_MAX + 1)), Verdict::fail);
  EXPECT_EQ(verdict_of(finding_kind_for(v1::Fault::KIND_UNSPECIFIED)), Verdict::fail);
}

}  // namespace
}  // namespace sil::target
