#include "host/init/symbolic/probes.h"

#include <array>
#include <cmath>

#include "host/init/symbolic/atoms.h"

namespace sil::init {
namespace {

// Some divide each other, and some lie beyond the limits of blocks and grids.
constexpr std::array<double, 11> kProbes = {1024, 37, 4096, 250, 7, 769, 96, 20000003, 32, 1000, 9};
constexpr unsigned kProbeRounds = 2 * kProbes.size();

double probed(const Polynomial& whole, unsigned round) {
  return value_at(whole, [&](const std::string& name) {
    unsigned hash = round / kProbes.size();
    for (const char c : name) hash = (hash * 131 + static_cast<unsigned char>(c)) % 1000003;
    return kProbes[(hash + round * (1 + hash / kProbes.size() % 10)) % kProbes.size()];
  });
}

bool is_true_comparison(double a, const std::string& sign, double b) {
  if (sign == "&&") return a != 0 && b != 0;
  if (sign == "||") return a != 0 || b != 0;
  if (sign == "!=") return a != b;
  return a == b ? sign.ends_with('=') : sign[0] == (a < b ? '<' : '>');
}

double atom_at(const Atom& atom, const std::function<double(const std::string&)>& symbols) {
  if (atom.kind == Atom::Kind::symbol) return symbols(atom.name);
  if (atom.serial > 0) return NAN;
  const double a = value_at(atom.operands[0], symbols);
  const double b = atom.operands.size() > 1 ? value_at(atom.operands[1], symbols) : 0;
  switch (atom.kind) {
    case Atom::Kind::quotient: return b == 0 ? NAN : std::trunc(a / b);
    case Atom::Kind::ceiling: return b == 0 ? NAN : std::ceil(a / b);
    case Atom::Kind::remainder: return std::fmod(a, b);
    case Atom::Kind::minimum: return std::min(a, b);
    case Atom::Kind::maximum: return std::max(a, b);
    case Atom::Kind::power: return std::exp2(std::min(a, 62.0));
    case Atom::Kind::comparison: return is_true_comparison(a, atom.name, b) ? 1 : 0;
    default: return a != 0 ? b : value_at(atom.operands[2], symbols);
  }
}

}  // namespace

double value_at(const Polynomial& whole, const std::function<double(const std::string&)>& symbols) {
  double sum = whole.is_known() ? 0 : NAN;
  for (const Term& term : whole.terms()) {
    auto product = static_cast<double>(term.coefficient);
    for (const Factor& factor : term.factors) product *= atom_at(*factor, symbols);
    sum += product;
  }
  return sum;
}

bool never_exceeds(const Polynomial& a, const Polynomial& b) {
  const Polynomial room = b - a;
  if (room.constant()) return room.constant() >= 0;
  if (!room.is_uniform()) return false;
  for (unsigned round = 0; round < kProbeRounds; ++round) {
    if (probed(room, round) < 0) return false;
  }
  return true;
}

Polynomial tidied(const Polynomial& whole) {
  std::vector<Polynomial> candidates;
  bool is_untidy = false;
  for_each_atom(whole, [&](const Factor& atom) {
    const std::vector<Polynomial>& operands = atom->operands;
    is_untidy |= atom->kind == Atom::Kind::comparison || atom->kind == Atom::Kind::remainder ||
                 atom->kind == Atom::Kind::choice;
    if (atom->kind == Atom::Kind::remainder || atom->kind == Atom::Kind::quotient) {
      // These go first, since few probes tell a / b + 1 from them.
      const Polynomial rounded = ceiling(operands[0], operands[1]);
      candidates.insert(candidates.begin(), {rounded, rounded * operands[1]});
    } else if (atom->kind == Atom::Kind::choice) {
      candidates.push_back(minimum(operands[1], operands[2]));
      candidates.push_back(maximum(operands[1], operands[2]));
    }
  });
  if (!is_untidy || whole.varies()) return whole;
  for (const Polynomial& candidate : candidates) {
    if (never_exceeds(candidate, whole) && never_exceeds(whole, candidate)) return candidate;
  }
  return whole;
}

}  // namespace sil::init
