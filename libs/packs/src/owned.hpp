#pragma once

#include <memory>

namespace worldhold::packs {

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

/// An object of a C library, with the function that frees it.
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

}  // namespace worldhold::packs
