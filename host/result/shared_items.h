#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace sil {

// A list of constant items, each of which other lists may hold too. The cases of a test are
// combinations of a few values, which are so kept once.
template <class T>
class SharedItems {
  using Pointers = std::vector<std::shared_ptr<const T>>;

 public:
  using value_type = T;

  struct const_iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;

    const T& operator*() const { return **place; }
    const T* operator->() const { return place->get(); }
    const_iterator& operator++() { return *this = {place + 1}; }
    const_iterator operator++(int) { return {place++}; }
    bool operator==(const const_iterator&) const = default;

    typename Pointers::const_iterator place;
  };

  SharedItems() = default;
  SharedItems(std::initializer_list<T> items) {
    for (const T& item : items) emplace_back(item);
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] const_iterator begin() const { return {items_.begin()}; }
  [[nodiscard]] const_iterator end() const { return {items_.end()}; }
  [[nodiscard]] const T& operator[](std::size_t index) const { return *items_[index]; }
  [[nodiscard]] const T& at(std::size_t index) const { return *items_.at(index); }
  [[nodiscard]] const T& front() const { return *items_.front(); }
  bool operator==(const SharedItems& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

  void reserve(std::size_t count) { items_.reserve(count); }
  void push_shared(std::shared_ptr<const T> item) { items_.push_back(std::move(item)); }
  template <class... Parts>
  void emplace_back(Parts&&... parts) {
    push_shared(std::make_shared<const T>(std::forward<Parts>(parts)...));
  }

 private:
  Pointers items_;
};

}  // namespace sil
