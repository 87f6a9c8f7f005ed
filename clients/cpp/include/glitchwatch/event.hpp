// What a game tracks, and what it is told of an anomaly.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace glitchwatch {

// An integer, a floating-point number or a boolean, held exactly.
struct Number {
  std::variant<std::int64_t, std::uint64_t, double, bool> held;

  Number() = default;

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Number(T value) {
    if constexpr (std::is_same_v<T, bool>) held = value;
    else if constexpr (std::is_floating_point_v<T>) held = static_cast<double>(value);
    else if constexpr (std::is_signed_v<T>) held = static_cast<std::int64_t>(value);
    else held = static_cast<std::uint64_t>(value);
  }

  double to_double() const {
    return std::visit([](auto value) { return static_cast<double>(value); }, held);
  }
};

using Variables = std::vector<std::pair<std::string, Number>>;

// Readings (`values`) or differences (`changes`) of one entity's variables. Text is UTF-8; empty means absent.
struct Event {
  std::optional<Number> tick;
  std::string entity;
  std::string type;
  std::string cause;
  Variables values;
  Variables changes;
  bool resync = false;                        // these readings only set the reference, as after a respawn
  std::vector<std::string> resync_variables;  // the same, for some of them
  bool despawn = false;                       // forget the entity after this event
  std::string context_json;                   // at most 2 KiB, kept with an anomaly and never scored
};

struct Finding {
  std::string variable;
  std::string kind;
  std::string detector;
  std::string message;
  Number observed;                                    // the change that was seen
  std::optional<std::pair<Number, Number>> expected;  // the range of ordinary changes
};

struct Anomaly {
  Event event;
  std::uint64_t seq = 0;
  double score = 0;
  std::vector<Finding> findings;  // the likeliest culprit first
};

}  // namespace glitchwatch
