#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "event.hpp"
#include "transport.hpp"

namespace glitchwatch {

struct Options {
  std::string build;
  std::string profile;
  std::string baseline;
  std::string meta_json;  // a JSON object, such as the map and the seed
  std::string api_key;    // if empty, GLITCHWATCH_API_KEY

  // Both run on the session's own thread. Errors are drops and outages, at most one in five seconds.
  std::function<void(const Anomaly&)> on_anomaly;
  std::function<void(const std::string&)> on_error = [](const std::string& error) {
    std::fprintf(stderr, "Glitchwatch: %s\n", error.c_str());
  };

  std::size_t batch_size = 500;
  std::size_t queue_size = 100'000;
  Seconds flush_interval{0.25};
  Seconds request_timeout{30};
  Seconds close_timeout{10};

  std::shared_ptr<Transport> transport;  // if null, libcurl
};

// `leave_open` sends what is queued and leaves the session open on the service.
enum class Outcome { completed, crashed, leave_open };

// Every tracked event is in one of `sent`, `dropped` and `queued`.
struct Stats {
  std::uint64_t sent = 0;
  std::uint64_t dropped = 0;
  std::uint64_t queued = 0;
  std::uint64_t anomalies = 0;
  std::uint64_t retries = 0;
  std::string last_error;
};

}  // namespace glitchwatch
