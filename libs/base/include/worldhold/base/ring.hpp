#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace worldhold {

/// A queue that, unlike std::deque, takes no memory while new and allocates nothing once it has reached its size.
template <class T>
class Ring {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) { return items_[(first_ + index) & (items_.size() - 1)]; }
  const T& operator[](std::size_t index) const { return items_[(first_ + index) & (items_.size() - 1)]; }
  T& front() { return (*this)[0]; }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[size_ - 1]; }

  void push_back(T item) {
    if (size_ == items_.size()) {
      std::rotate(items_.begin(), items_.begin() + first_, items_.end());
      first_ = 0;
      items_.resize(std::max<std::size_t>(4, size_ * 2));
    }
    (*this)[size_++] = std::move(item);
  }
  T pop_front() {
    T item = std::exchange(front(), T{});
    first_ = static_cast<std::uint32_t>((first_ + 1) & (items_.size() - 1));
    --size_;
    return item;
  }

 private:
  std::vector<T> items_;  // Their number is a power of two.
  std::uint32_t first_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace worldhold
