#pragma once

#include "common/cxx/tokens.h"

// Where statements end in preprocessed code. The tokens need Signs::joined, and may
// be malformed.
namespace sil::emulator {

bool starts_label(const cxx::Tokens& tokens, std::size_t at);

// The statement that starts `within`, with all that it controls. It is empty only if `within` is.
cxx::Span first_statement(const cxx::Tokens& tokens, cxx::Span within);

// The statements of a block without its braces, and any other statement as it is.
cxx::Span without_braces(const cxx::Tokens& tokens, cxx::Span statement);

// Whether the last of these statements is a `return`, a `break`, a `continue` or a `goto`.
bool ends_in_jump(const cxx::Tokens& tokens, cxx::Span statements);

// The statements that start `within`, up to the first that has a label.
cxx::Span up_to_label(const cxx::Tokens& tokens, cxx::Span within);

}  // namespace sil::emulator
