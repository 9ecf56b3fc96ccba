#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>

namespace worldhold::store {

/// Memory that costs nothing until it is touched, and goes straight back to the system, which malloc's would not.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t count) : count_(count) {
    void* start = ::mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    items_ = static_cast<T*>(start);
  }
  ZeroedArray(ZeroedArray&& other) noexcept { *this = std::move(other); }
  ZeroedArray& operator=(ZeroedArray&& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(count_, other.count_);
    return *this;
  }
  ~ZeroedArray() {
    if (items_ != nullptr) ::munmap(items_, bytes());
  }

  T* data() const { return items_; }
  T& operator[](std::size_t index) const { return items_[index]; }
  std::size_t size() const { return count_; }

 private:
  std::size_t bytes() const { return std::max<std::size_t>(count_ * sizeof(T), 1); }

  T* items_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace worldhold::store
