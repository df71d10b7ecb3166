#pragma once

#include <string>
#include <string_view>

namespace sil::os {

// The names of the symbols, sections and needed libraries of an ELF file, or of each in an archive,
// with a NUL on either side of each. The strings that its code holds are left out. Bytes of any
// other kind come back as they are.
std::string name_tables_of(std::string_view bytes);

}  // namespace sil::os
