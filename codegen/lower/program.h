#pragma once

#include <filesystem>
#include <list>

#include "codegen/syntax/liveness.h"

namespace sil::codegen::lower {

// The user's functions. A name is looked for in the caller's file, then as a file among the
// sources, then as one beside the caller's. Throws Refusal.
class Program {
 public:
  // The first is the entry's.
  explicit Program(std::vector<std::filesystem::path> sources);

  struct Definition {
    syntax::Function function;
    syntax::Liveness liveness{function};
    // Its inputs, and what it assigns.
    syntax::Names variables;
    bool is_checked = false;
  };

  const Definition& entry();
  // Null if it is none of the user's.
  const Definition* find(const std::string& name, const Location& caller);

  [[nodiscard]] std::vector<std::filesystem::path> files_read() const;

 private:
  std::list<Definition>& file(const std::filesystem::path& path, const Location& user);
  Definition* look_up(const std::string& name, const Location& caller);
  // Refuses what it names that is outside the subset, even on a path that is never taken.
  const Definition& checked(Definition& definition);

  std::vector<std::filesystem::path> sources_;
  std::map<std::filesystem::path, std::list<Definition>> files_;
};

}  // namespace sil::codegen::lower
