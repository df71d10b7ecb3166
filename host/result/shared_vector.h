#pragma once

#include <atomic>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace sil {

// A vector whose copies share their items until one is changed, so that a result with a million
// cases can be handed around by value. Any access that is not const counts as a change. A reference
// from such an access must not be written through once the vector has been copied.
template <class T>
class SharedVector {
 public:
  using value_type = T;
  using const_iterator = typename std::vector<T>::const_iterator;

  SharedVector() = default;
  SharedVector(std::initializer_list<T> items) { own() = items; }
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a vector.
  SharedVector(std::vector<T> items) { own() = std::move(items); }

  [[nodiscard]] const std::vector<T>& items() const {
    static const std::vector<T> none;
    return items_ ? *items_ : none;
  }
  [[nodiscard]] std::size_t size() const { return items().size(); }
  [[nodiscard]] bool empty() const { return items().empty(); }
  [[nodiscard]] auto begin() const { return items().begin(); }
  [[nodiscard]] auto end() const { return items().end(); }
  [[nodiscard]] const T* data() const { return items().data(); }
  [[nodiscard]] const T& operator[](std::size_t index) const { return items()[index]; }
  [[nodiscard]] const T& at(std::size_t index) const { return items().at(index); }
  [[nodiscard]] const T& front() const { return items().front(); }
  [[nodiscard]] const T& back() const { return items().back(); }
  bool operator==(const SharedVector& other) const { return items() == other.items(); }

  auto begin() { return own().begin(); }
  auto end() { return own().end(); }
  T& operator[](std::size_t index) { return own()[index]; }
  T& at(std::size_t index) { return own().at(index); }
  T& back() { return own().back(); }
  void reserve(std::size_t count) { own().reserve(count); }
  void resize(std::size_t count) { own().resize(count); }
  void push_back(T item) { own().push_back(std::move(item)); }
  template <class... Parts>
  T& emplace_back(Parts&&... parts) {
    return own().emplace_back(std::forward<Parts>(parts)...);
  }

 private:
  std::vector<T>& own() {
    if (items_.use_count() != 1) items_ = std::make_shared<std::vector<T>>(items());
    // Another thread may have read the items just before it let go of them.
    std::atomic_thread_fence(std::memory_order_acquire);
    return *items_;
  }

  std::shared_ptr<std::vector<T>> items_;
};

}  // namespace sil
