#pragma once

#include "codegen/lower/workspace.h"

namespace sil::codegen::lower {

// Where paths meet, each variable that differs among them has a home: variables and arrays of the
// generated code that every path fills. Only what differs is kept there, so a class or a size that
// all agree on stays known.
class Homes {
 public:
  // The paths parted before the symbol `mark` was made.
  Homes(Builder& b, unsigned mark) : b_(b), mark_(mark) {}

  // Makes room for the variable as `from` has it, and says whether that changed the home.
  bool widen(const std::string& name, const Workspace& from);

  // Before the paths part, and anew after any widening. An array that `first` has to itself
  // becomes the home.
  void declare(const Workspace* first = nullptr);

  // At the end of a path. Variables that it lacks are left as they are, unless `live` has them.
  void send(const Workspace& from, const syntax::Liveness::Reads& live);

  // Where they have met.
  void read_into(Workspace& workspace) const;

 private:
  // For one class.
  struct Slot {
    Type type;
    // Null where it varies.
    Shape fixed;
    Symbol place;
    std::array<Symbol, 3> sizes;
    // It has had its memory from the start.
    bool is_adopted = false;

    [[nodiscard]] bool is_fixed() const { return fixed[0] && fixed[1] && fixed[2]; }
    [[nodiscard]] bool is_scalar() const { return is_fixed() && same(fixed, scalar_shape()); }
  };
  struct Home {
    std::vector<Slot> slots;
    bool may_be_unset = false;
    Symbol tag;

    [[nodiscard]] std::size_t slot_of(Class of) const;
  };

  bool widen(Home& home, const Value& value) const;
  void update(const Symbol& variable, const Expr& value) const;
  [[nodiscard]] bool has(const Symbol& storage) const;
  void send(const std::string& name, const Home& home, const Workspace& from,
            std::vector<Builder::Action>& moves) const;

  Builder& b_;
  unsigned mark_;
  std::map<std::string, Home> homes_;
};

// One path's end: a gap in the code, and the variables there.
struct Path {
  Symbol gap;
  Workspace workspace;
};

// Adds `holder`, the statement that has the paths in it, and returns the variables after it. The
// paths parted at `start` and `mark`.
Workspace meet(Builder& b, const Workspace& start, unsigned mark, const std::vector<Path>& paths,
               ir::Statement holder);

}  // namespace sil::codegen::lower
