// Decodes with simdjson's On Demand API, in one pass. Keys may come in any order.
#pragma once
#include <simdjson.h>

#include <stdexcept>

#include "Documents.hpp"

using Value = simdjson::ondemand::value;

template <class T> void read(Value value, optional<T> &result);
template <class T> void read(Value value, vector<T> &result);
template <class T> void read(Value value, Map<T> &result);

inline void read(Value value, bool &result) { result = value.get_bool(); }
inline void read(Value value, int64_t &result) { result = value.get_int64(); }
// get_number is a little faster than get_double.
inline void read(Value value, double &result) { result = value.get_number().value().as_double(); }
inline void read(Value value, string &result) { result = value.get_string().value(); }

inline void read(Value value, UUID &result) {
  std::string_view text = value.get_string();
  if (text.size() != 36) throw std::invalid_argument("not a UUID");
  static constexpr int starts[] = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
  auto digit = [&](int at) { return (text[at] & 15) + (text[at] >> 6) * 9; };
  for (int i = 0; i < 16; i++) result.bytes[i] = digit(starts[i]) << 4 | digit(starts[i] + 1);
}

inline void read(Value value, Date &result) {
  std::string_view text = value.get_string();
  if (text.size() != 20) throw std::invalid_argument("not a date");
  auto pair = [&](int at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; };
  // Years start in March, which puts the leap day last.
  int month = (pair(5) + 9) % 12, year = pair(0) * 100 + pair(2) - (month >= 10);
  int64_t days = year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5 + pair(8);
  result.secondsSince1970 = (days - 719469) * 86400 + pair(11) * 3600 + pair(14) * 60 + pair(17);
}

template <class T> void read(Value value, T &result) {
  for (simdjson::ondemand::field field : value.get_object()) {
    result.fields([&](const auto &name, auto &member) {
      if (!field.key().unsafe_is_equal(std::string_view(name, sizeof name - 1))) return false;
      read(field.value(), member);
      return true;
    });
  }
}

template <class T> void read(Value value, optional<T> &result) {
  if (!value.is_null()) read(value, result.emplace());
}

template <class T> void read(Value value, vector<T> &result) {
  for (Value element : value.get_array()) {
    if (result.empty()) result.reserve(4);
    read(element, result.emplace_back());
  }
}

template <class T> void read(Value value, Map<T> &result) {
  for (auto field : value.get_object()) {
    T &member = result[string(field.unescaped_key().value())];
    read(field.value().value(), member);
  }
}
