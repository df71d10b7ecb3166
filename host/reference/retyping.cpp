#include "host/reference/retyping.h"

#include "host/reference/compiled_callee.h"
#include "host/target/builds.h"

namespace sil::reference {

Callee::Retyper retyper_for(const suite::Test& test, code::Build build, target::AgentClient& agent,
                            os::SharedArena& arena) {
  return [&test, &agent, &arena,
          build = std::move(build)](verdict::Retyping retyping) -> std::unique_ptr<Callee> {
    code::Build retyped = build;
    retyped.flags = {retyping.is_wider ? "--floats-as-doubles=" + std::to_string(retyping.nudge)
                                       : "--doubles-as-floats=0"};
    target::Builds builds(1);
    const target::Built built = builds.await(builds.ask(agent, retyped));
    return built.failure ? nullptr
                         : open_compiled(test, suite::Purpose::reference, agent, built.open, arena);
  };
}

}  // namespace sil::reference
