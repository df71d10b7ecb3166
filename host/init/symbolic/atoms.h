#pragma once

#include <map>
#include <string>

#include "host/init/symbolic/polynomial.h"

// The operations that are not polynomial. Each simplifies what it can, on the assumption that sizes
// and indices are not negative, and otherwise gives an atom.
namespace sil::init {

Polynomial symbol(const std::string& name);
// `serial` is above that of every older variable. `limit` is its largest value.
Polynomial variable(unsigned serial, const Polynomial& limit);
Polynomial quotient(const Polynomial& a, const Polynomial& b);
Polynomial ceiling(const Polynomial& a, const Polynomial& b);
Polynomial modulo(const Polynomial& a, const Polynomial& b);
Polynomial minimum(const Polynomial& a, const Polynomial& b);
Polynomial maximum(const Polynomial& a, const Polynomial& b);
Polynomial power_of_two(const Polynomial& exponent);
// `sign` is one of < <= > >= == != && ||. Not known if an operand varies.
Polynomial comparison(const Polynomial& a, const std::string& sign, const Polynomial& b);
Polynomial negation(const Polynomial& condition);
Polynomial choice(const Polynomial& condition, const Polynomial& a, const Polynomial& b);

// The comparisons that must all hold, with each `&&` taken apart. Anything else is dropped.
std::vector<Polynomial> conjuncts_of(const std::vector<Polynomial>& conditions);

// By the keys of atoms. That of a symbol is its name.
using Substitution = std::map<std::string, Polynomial>;
Polynomial substituted(const Polynomial& whole, const Substitution& values);

}  // namespace sil::init
