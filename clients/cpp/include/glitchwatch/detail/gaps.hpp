// Which references of the service are out of date, because events were lost on the way to it.
#pragma once

#include <cstddef>
#include <string>
#include <unordered_set>

#include "../event.hpp"

namespace glitchwatch::detail {

// Either every variable is stale or none is, but for a set of exceptions.
class Gaps {
 public:
  void lose_everything() {
    all_stale_ = true;
    exceptions_.clear();
  }

  void lose(const Event& event) {
    set_stale(event, event.values, true);
    set_stale(event, event.changes, true);
    if (event.despawn) lose_everything();  // the service still holds variables that this event does not name
  }

  // Makes the whole event a resync if it reads a stale variable, as its variables explain each other.
  void bridge(Event& event) {
    if (!all_stale_ && exceptions_.empty()) return;
    for (const auto& variable : event.values) {
      if ((exceptions_.count(key(event, variable.first)) > 0) == all_stale_) continue;
      event.resync = true;
      set_stale(event, event.values, false);
      return;
    }
  }

 private:
  // Bounds memory where entities keep coming; passing it costs each of them one resync.
  static constexpr std::size_t max_exceptions = 200'000;

  static std::string key(const Event& event, const std::string& variable) {
    constexpr char not_utf8 = '\xFF';
    return event.type + not_utf8 + event.entity + not_utf8 + variable;
  }

  void set_stale(const Event& event, const Variables& variables, bool stale) {
    for (const auto& variable : variables) {
      if (stale == all_stale_) exceptions_.erase(key(event, variable.first));
      else exceptions_.insert(key(event, variable.first));
    }
    if (exceptions_.size() > max_exceptions) lose_everything();
  }

  bool all_stale_ = false;
  std::unordered_set<std::string> exceptions_;
};

}  // namespace glitchwatch::detail
