#pragma once

#include <vector>

#include "host/init/model.h"

namespace sil::init {

// The array's size as a product, outermost first, in the order that its strides show.
std::vector<Polynomial> shape_of(const ModelArray& array, const Model& model);

}  // namespace sil::init
