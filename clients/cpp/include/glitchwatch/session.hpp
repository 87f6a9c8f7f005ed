// The header that a game includes.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "detail/outbox.hpp"
#include "detail/sender.hpp"
#include "event.hpp"
#include "options.hpp"

#ifndef GLITCHWATCH_NO_CURL
#include "curl_transport.hpp"
#endif

namespace glitchwatch {

// Queues events and sends them from a thread of its own. Any thread may track.
class Session {
 public:
  Session(std::string_view url, std::string_view game, std::string_view session, Options options = {})
      : close_timeout_(options.close_timeout),
        outbox_(options),
        sender_(outbox_, session_url(url, game, session), with_transport(std::move(options))),
        thread_([this] { run(); }) {}

  ~Session() { close(); }

  // Never waits or throws. False if the event was dropped at once.
  bool track(Event event) noexcept { return outbox_.put(std::move(event)); }

  // Lets the next reading of every variable only set its reference, as after loading a saved game.
  void resync_all() noexcept { outbox_.put_gap(); }

  Stats stats() const { return outbox_.stats(); }

  // Waits until everything tracked so far is answered or dropped. False if time ran out.
  bool flush(Seconds timeout = Seconds(10)) { return outbox_.flush(timeout); }

  // Sends what is queued, then closes the session on the service. False if that failed or took longer than
  // close_timeout; what was still queued then counts as dropped. From a callback it does nothing.
  bool close(Outcome outcome = Outcome::completed) {
    if (std::this_thread::get_id() != sender_id_ && !closing_.exchange(true)) {
      outcome_ = outcome;
      outbox_.close(close_timeout_);
      thread_.join();
    }
    return finished_;
  }

 private:
  static std::string session_url(std::string_view url, std::string_view game, std::string_view session) {
    return std::string(url.substr(0, url.find_last_not_of('/') + 1)) + "/v1/games/" + detail::percent_encode(game) +
           "/sessions/" + detail::percent_encode(session);
  }

  static Options with_transport(Options options) {
#ifdef GLITCHWATCH_NO_CURL
    struct Default : Transport {
      Response post(const Request&) override { return {Response::no_answer, "Options::transport is not set"}; }
    };
#else
    using Default = CurlTransport;
#endif
    if (!options.transport) options.transport = std::make_shared<Default>();
    return options;
  }

  void run() {
    sender_id_ = std::this_thread::get_id();
    sender_.send_until_closed();
    finished_ = !outbox_.abandoned() && sender_.close_session(outcome_);
    outbox_.mark_sender_done();
    sender_.report_last_error(true);
  }

  const Seconds close_timeout_;
  detail::Outbox outbox_;
  detail::Sender sender_;
  Outcome outcome_ = Outcome::completed;
  std::atomic<bool> closing_{false};
  std::atomic<bool> finished_{false};
  std::atomic<std::thread::id> sender_id_{std::thread::id()};
  std::thread thread_;  // last, as it starts at once and uses the rest
};

}  // namespace glitchwatch
