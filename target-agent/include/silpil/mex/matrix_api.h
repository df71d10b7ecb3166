// The functions of matrix.h. One unit of a build includes it.
#pragma once

#include "arrays.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
namespace sil_mex {

inline void* data_of(const mxArray* array) {
  if (array->on_device) throw Error{kCrash, "asked a gpuArray for its data on the host"};
  return array->data;
}

inline void* data_of(const mxArray* array, mxClassID id, bool is_complex, const char* function) {
  if (array->id == id && array->is_complex == is_complex) return array->data;
  throw Error{kCrash, std::string("called ") + function + " for an array of class " +
                          (array->is_complex ? "complex " : "") + mxGetClassName(array)};
}

inline mxArray* make_matrix(mwSize rows, mwSize columns, mxClassID id, mxComplexity kind,
                            int fill) {
  const mwSize shape[] = {rows, columns};
  return make_filled_array(make_form(2, shape, id, kind), fill);
}

}  // namespace sil_mex

extern "C" {

#define SIL_MX_DEFINE(Name, Type, number_class)                                                  \
  bool mxIs##Name(const mxArray* array) { return array->id == number_class; }                    \
  Type* mxGet##Name##s(const mxArray* array) {                                                   \
    return static_cast<Type*>(sil_mex::data_of(array, number_class, false, __func__));           \
  }                                                                                              \
  mxComplex##Name* mxGetComplex##Name##s(const mxArray* array) {                                 \
    return static_cast<mxComplex##Name*>(sil_mex::data_of(array, number_class, true, __func__)); \
  }                                                                                              \
  int mxSet##Name##s(mxArray* array, Type* data) {                                               \
    array->data = data;                                                                          \
    return 1;                                                                                    \
  }                                                                                              \
  int mxSetComplex##Name##s(mxArray* array, mxComplex##Name* data) {                             \
    array->data = data;                                                                          \
    return 1;                                                                                    \
  }
SIL_MX_NUMBERS(SIL_MX_DEFINE)
#undef SIL_MX_DEFINE

void* mxMalloc(size_t bytes) { return sil_mex::state().heap.allocate(bytes, sil_mex::kUnset); }
void* mxCalloc(size_t count, size_t bytes) {
  return sil_mex::state().heap.allocate(count * bytes, 0);
}
void mxFree(void* memory) { sil_mex::state().heap.release(memory); }

void* mxRealloc(void* memory, size_t bytes) {
  void* moved = mxMalloc(bytes);
  const sil_mex::Heap& heap = sil_mex::state().heap;
  if (heap.owns(memory)) std::memcpy(moved, memory, std::min(bytes, heap.size_of(memory)));
  mxFree(memory);
  return moved;
}

mxArray* mxCreateNumericArray(mwSize rank, const mwSize* shape, mxClassID id, mxComplexity kind) {
  return sil_mex::make_filled_array(sil_mex::make_form(rank, shape, id, kind), 0);
}
mxArray* mxCreateUninitNumericArray(size_t rank, const size_t* shape, mxClassID id,
                                    mxComplexity kind) {
  return sil_mex::make_filled_array(sil_mex::make_form(rank, shape, id, kind), sil_mex::kUnset);
}
mxArray* mxCreateNumericMatrix(mwSize rows, mwSize columns, mxClassID id, mxComplexity kind) {
  return sil_mex::make_matrix(rows, columns, id, kind, 0);
}
mxArray* mxCreateUninitNumericMatrix(size_t rows, size_t columns, mxClassID id, mxComplexity kind) {
  return sil_mex::make_matrix(rows, columns, id, kind, sil_mex::kUnset);
}
mxArray* mxCreateDoubleMatrix(mwSize rows, mwSize columns, mxComplexity kind) {
  return mxCreateNumericMatrix(rows, columns, mxDOUBLE_CLASS, kind);
}
mxArray* mxCreateLogicalArray(mwSize rank, const mwSize* shape) {
  return mxCreateNumericArray(rank, shape, mxLOGICAL_CLASS, mxREAL);
}
mxArray* mxCreateLogicalMatrix(mwSize rows, mwSize columns) {
  return mxCreateNumericMatrix(rows, columns, mxLOGICAL_CLASS, mxREAL);
}

mxArray* mxCreateDoubleScalar(double value) {
  mxArray* array = mxCreateDoubleMatrix(1, 1, mxREAL);
  *mxGetPr(array) = value;
  return array;
}

mxArray* mxCreateLogicalScalar(bool value) {
  mxArray* array = mxCreateLogicalMatrix(1, 1);
  *mxGetLogicals(array) = value;
  return array;
}

mxArray* mxCreateString(const char* text) {
  mxArray* array = mxCreateNumericMatrix(1, std::strlen(text), mxCHAR_CLASS, mxREAL);
  std::copy_n(text, array->count(), mxGetChars(array));
  return array;
}

mxArray* mxCreateStructMatrix(mwSize rows, mwSize columns, int fields, const char** names) {
  mxArray* array = mxCreateNumericMatrix(rows, columns, mxSTRUCT_CLASS, mxREAL);
  array->field_names.assign(names, names + fields);
  array->fields.resize(array->count() * fields);
  return array;
}

mxArray* mxDuplicateArray(const mxArray* array) {
  if (array->on_device) {
    const std::unique_ptr<mxGPUArray> copy(mxGPUCopyGPUArray(array->on_device.get()));
    return mxGPUCreateMxArrayOnGPU(copy.get());
  }
  mxArray* copy = sil_mex::array_from_interleaved(*array, sil_mex::interleaved(*array));
  copy->field_names = array->field_names;
  for (const mxArray* field : array->fields) {
    copy->fields.push_back(field != nullptr ? mxDuplicateArray(field) : nullptr);
  }
  return copy;
}

void mxDestroyArray(mxArray* array) {
  if (sil_mex::state().arrays.count(array) == 0) return;
  for (mxArray* field : array->fields) mxDestroyArray(field);
  mxFree(array->data);
  mxFree(array->imaginary);
  sil_mex::state().arrays.erase(array);
}

mxClassID mxGetClassID(const mxArray* array) { return array->id; }

const char* mxGetClassName(const mxArray* array) {
  static const char* const kNames[] = {
      "unknown", "cell",   "struct",          "logical", "char",    "void",  "double",
      "single",  "int8",   "uint8",           "int16",   "uint16",  "int32", "uint32",
      "int64",   "uint64", "function_handle", "opaque",  "gpuArray"};
  return kNames[array->id];
}

bool mxIsClass(const mxArray* array, const char* name) {
  return std::strcmp(mxGetClassName(array), name) == 0;
}
bool mxIsNumeric(const mxArray* array) {
  return array->id >= mxDOUBLE_CLASS && array->id <= mxUINT64_CLASS;
}
bool mxIsLogical(const mxArray* array) { return array->id == mxLOGICAL_CLASS; }
bool mxIsLogicalScalar(const mxArray* array) { return mxIsLogical(array) && mxIsScalar(array); }
bool mxIsLogicalScalarTrue(const mxArray* array) {
  return mxIsLogicalScalar(array) && *mxGetLogicals(array);
}
bool mxIsChar(const mxArray* array) { return array->id == mxCHAR_CLASS; }
bool mxIsStruct(const mxArray* array) { return array->id == mxSTRUCT_CLASS; }
bool mxIsCell(const mxArray* /*array*/) { return false; }
bool mxIsSparse(const mxArray* /*array*/) { return false; }
bool mxIsComplex(const mxArray* array) { return array->is_complex; }
bool mxIsEmpty(const mxArray* array) { return array->count() == 0; }
bool mxIsScalar(const mxArray* array) { return array->count() == 1; }

mwSize mxGetNumberOfDimensions(const mxArray* array) { return array->shape.size(); }
const mwSize* mxGetDimensions(const mxArray* array) { return array->shape.data(); }
size_t mxGetNumberOfElements(const mxArray* array) { return array->count(); }
size_t mxGetM(const mxArray* array) { return array->shape[0]; }
void mxSetM(mxArray* array, mwSize rows) { array->shape[0] = rows; }
void mxSetN(mxArray* array, mwSize columns) { array->shape = {array->shape[0], columns}; }

size_t mxGetElementSize(const mxArray* array) {
  return array->part_bytes() * (array->is_complex && !sil_mex::is_split(*array) ? 2 : 1);
}

size_t mxGetN(const mxArray* array) {
  size_t columns = 1;
  for (size_t axis = 1; axis < array->shape.size(); ++axis) columns *= array->shape[axis];
  return columns;
}

int mxSetDimensions(mxArray* array, const mwSize* shape, mwSize rank) {
  array->reshape(shape, rank);
  return 0;
}

mwIndex mxCalcSingleSubscript(const mxArray* array, mwSize count, const mwIndex* subscripts) {
  mwIndex index = 0;
  for (mwSize axis = std::min(count, array->shape.size()); axis-- > 0;) {
    index = index * array->shape[axis] + subscripts[axis];
  }
  return index;
}

void* mxGetData(const mxArray* array) { return sil_mex::data_of(array); }
void mxSetData(mxArray* array, void* data) { array->data = data; }
double* mxGetPr(const mxArray* array) { return static_cast<double*>(mxGetData(array)); }
void mxSetPr(mxArray* array, double* data) { array->data = data; }
void* mxGetImagData(const mxArray* array) { return array->imaginary; }
double* mxGetPi(const mxArray* array) { return static_cast<double*>(array->imaginary); }

void mxSetImagData(mxArray* array, void* data) {
  array->imaginary = data;
  array->is_complex = data != nullptr;
}
void mxSetPi(mxArray* array, double* data) { mxSetImagData(array, data); }

mxLogical* mxGetLogicals(const mxArray* array) {
  return mxIsLogical(array) ? static_cast<mxLogical*>(array->data) : nullptr;
}
mxChar* mxGetChars(const mxArray* array) {
  return mxIsChar(array) ? static_cast<mxChar*>(array->data) : nullptr;
}

double mxGetScalar(const mxArray* array) {
  const void* first = mxGetData(array);
  if (mxIsEmpty(array)) return 0;
#define SIL_MX_READ(Name, Type, number_class) \
  if (array->id == number_class) return static_cast<double>(*static_cast<const Type*>(first));
  SIL_MX_NUMBERS(SIL_MX_READ)
  SIL_MX_READ(, mxLogical, mxLOGICAL_CLASS)
  SIL_MX_READ(, mxChar, mxCHAR_CLASS)
#undef SIL_MX_READ
  return 0;
}

int mxGetString(const mxArray* array, char* text, mwSize room) {
  if (!mxIsChar(array) || room == 0) return 1;
  const size_t length = std::min(array->count(), room - 1);
  *std::copy_n(mxGetChars(array), length, text) = '\0';
  return length < array->count() ? 1 : 0;
}

char* mxArrayToString(const mxArray* array) {
  auto* text = static_cast<char*>(mxMalloc(array->count() + 1));
  return mxGetString(array, text, array->count() + 1) == 0 ? text : nullptr;
}

int mxGetNumberOfFields(const mxArray* array) {
  return static_cast<int>(array->field_names.size());
}

int mxGetFieldNumber(const mxArray* array, const char* name) {
  const auto found = std::find(array->field_names.begin(), array->field_names.end(), name);
  return found == array->field_names.end() ? -1
                                           : static_cast<int>(found - array->field_names.begin());
}

const char* mxGetFieldNameByNumber(const mxArray* array, int field) {
  return field >= 0 && field < mxGetNumberOfFields(array) ? array->field_names[field].c_str()
                                                          : nullptr;
}

mxArray* mxGetFieldByNumber(const mxArray* array, mwIndex index, int field) {
  if (mxGetFieldNameByNumber(array, field) == nullptr || index >= array->count()) return nullptr;
  return array->fields[index * array->field_names.size() + field];
}

void mxSetFieldByNumber(mxArray* array, mwIndex index, int field, mxArray* value) {
  if (mxGetFieldNameByNumber(array, field) == nullptr || index >= array->count()) return;
  array->fields[index * array->field_names.size() + field] = value;
}

mxArray* mxGetField(const mxArray* array, mwIndex index, const char* name) {
  return mxGetFieldByNumber(array, index, mxGetFieldNumber(array, name));
}

void mxSetField(mxArray* array, mwIndex index, const char* name, mxArray* value) {
  mxSetFieldByNumber(array, index, mxGetFieldNumber(array, name), value);
}

}  // extern "C"
// NOLINTEND(bugprone-macro-parentheses)
