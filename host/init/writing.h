#pragma once

#include <span>

#include "host/init/draft.h"

namespace sil::init {

// `shared` are keys of every test. Those without a reference get theirs from `skeleton`.
std::string suite_text(std::span<const Draft> drafts, const std::vector<DraftKey>& shared,
                       const std::string& skeleton);

// A reference for each that has none, which throws until it is filled in. Empty if there is none.
std::string skeleton_text(std::span<const Draft> drafts, const std::string& skeleton);

}  // namespace sil::init
