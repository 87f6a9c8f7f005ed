// The one thing that the client needs of an HTTP library.
#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <utility>
#include <vector>

namespace glitchwatch {

using Seconds = std::chrono::duration<double>;

struct Request {
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;  // gzipped
  Seconds timeout;
  const std::atomic<bool>& cancelled;  // once true, Session::close is waiting for `post` to return
};

struct Response {
  static constexpr int no_answer = 0;

  int status = no_answer;
  std::string body;  // with no answer, the reason
  Seconds retry_after{0};
};

class Transport {
 public:
  virtual ~Transport() = default;

  // Called on the session's own thread, one request at a time. It may block; it must not throw or retry.
  virtual Response post(const Request& request) = 0;
};

}  // namespace glitchwatch
