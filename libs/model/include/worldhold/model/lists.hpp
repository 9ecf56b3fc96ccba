#pragma once

#include <iterator>
#include <vector>

namespace worldhold {

template <class T>
void copy_to_end(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

template <class T>
void move_to_end(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  from.clear();
}

template <class... Lists>
void clear_all(Lists&... lists) {
  (lists.clear(), ...);
}

}  // namespace worldhold
