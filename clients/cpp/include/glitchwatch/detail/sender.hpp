// Delivers a session's events in order, one batch in flight. docs/clients.md states the rules.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "../options.hpp"
#include "gaps.hpp"
#include "outbox.hpp"
#include "wire.hpp"

namespace glitchwatch::detail {

struct Answer {
  Response response;
  Json body;

  bool is_transient() const {
    const int status = response.status;
    return status == Response::no_answer || status == 408 || status == 429 || (status >= 502 && status <= 504);
  }

  std::string describe() const {
    if (response.status == Response::no_answer) return "no answer: " + response.body;
    const std::string detail = body["detail"].exists ? body["detail"].text : "the answer is not from Glitchwatch";
    return detail + " (HTTP " + std::to_string(response.status) + ")";
  }
};

class Sender {
 public:
  Sender(Outbox& outbox, std::string session_url, Options options)
      : outbox_(outbox),
        session_url_(std::move(session_url)),
        options_(std::move(options)),
        size_(outbox.batch_size()) {
    write_member(settings_, "build", options_.build);
    write_member(settings_, "profile", options_.profile);
    write_member(settings_, "baseline", options_.baseline);
    if (!is_json_or_absent(options_.meta_json)) outbox_.note_error("meta_json is not JSON, and is left out");
    else if (!options_.meta_json.empty()) write_key(settings_, "meta") += options_.meta_json;
    std::string& key = options_.api_key;
    if (const char* variable = std::getenv("GLITCHWATCH_API_KEY"); variable && key.empty()) key = variable;
    key.erase(std::remove_if(key.begin(), key.end(), [](unsigned char letter) { return letter <= ' '; }), key.end());
  }

  void send_until_closed() {
    std::vector<Entry> batch;
    while (outbox_.take(batch)) {
      for (Entry& entry : batch) {
        if (entry.event && !is_json_or_absent(entry.event->context_json)) drop({&entry}, "context_json is not JSON");
      }
      report_last_error();
      for (std::size_t start = 0; start < batch.size() && !outbox_.abandoned();) {
        const std::size_t end = (std::min)(start + size_, batch.size());
        if (try_to_send(batch.data() + start, batch.data() + end)) start = end;
      }
    }
  }

  bool close_session(Outcome outcome) {
    if (outcome == Outcome::leave_open || next_seq_ == 0) return true;  // with no event, the service never heard of it
    const Answer answer =
        post("/close", outcome == Outcome::crashed ? R"({"outcome":"crashed"})" : R"({"outcome":"completed"})");
    if (answer.response.status != 200) report("could not close the session: " + answer.describe());
    return answer.response.status == 200;
  }

  void report_last_error(bool at_once = false) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_report_ && !at_once) return;
    const std::string error = outbox_.take_error();
    if (error.empty()) return;
    next_report_ = now + report_interval;
    call(options_.on_error, error);
  }

 private:
  static constexpr Seconds first_backoff{0.05}, max_backoff{5}, max_retry_after{60};
  static constexpr int max_server_errors = 3;  // a batch that breaks the service must not hold up those behind it
  static constexpr std::chrono::seconds report_interval{5};  // a fault in every event must not flood the game's log

  static bool is_json_or_absent(const std::string& text) { return text.empty() || JsonParser::parse(text).exists; }

  // False if this part of the batch must be tried again, after what the answer taught.
  bool try_to_send(Entry* first, Entry* last) {
    std::vector<Entry*> live;
    std::string json = settings_;
    write_number(write_key(json, "first_seq"), next_seq_);
    write_key(json, "events") += '[';
    for (Entry* entry = first; entry != last; ++entry) {
      if (!entry->event) {
        gaps_.lose_everything();
      } else if (entry->lost) {
        gaps_.lose(*entry->event);
      } else {
        gaps_.bridge(*entry->event);
        write_event(separate(json), *entry->event);
        live.push_back(entry);
      }
    }
    if (live.empty()) return true;
    const Answer answer = post("/events?verdicts=anomalous", json += "]}");
    if (answer.response.status == 200 && answer.body["verdicts"].exists) {
      accept(live, answer.body["verdicts"].items);
      return true;
    }
    const std::uint64_t stored = answer.body["next_seq"].index().value_or(next_seq_);
    if (answer.response.status == 409 && stored != next_seq_) realign(stored);
    else isolate_fault(live, answer);
    return false;
  }

  void accept(const std::vector<Entry*>& live, const std::vector<Json>& verdicts) {
    for (const Json& verdict : verdicts) {
      const std::uint64_t index = verdict["seq"].index().value_or(0) - next_seq_;
      if (index < live.size()) call(options_.on_anomaly, read_anomaly(*live[index]->event, verdict));
    }
    next_seq_ += live.size();
    size_ = (std::min)(size_ + size_ / 4 + 1, outbox_.batch_size());
    outbox_.settle(live.size(), 0, verdicts.size());
  }

  // Behind us, the store lost events; ahead of our first batch, an earlier process wrote to the session.
  void realign(std::uint64_t stored) {
    if (stored < next_seq_ || next_seq_ == 0) gaps_.lose_everything();
    next_seq_ = stored;
  }

  void isolate_fault(const std::vector<Entry*>& live, const Answer& answer) {
    size_ =
        (std::max)(live.size() / 2, std::size_t{1});  // also keeps frequent bad events from each costing a full batch
    const std::uint64_t index = answer.body["event"].index().value_or(live.size());
    if (index < live.size()) {
      drop({live[index]}, answer.describe());
    } else if ((answer.response.status != 400 && answer.response.status != 413) || live.size() == 1) {
      size_ = outbox_.batch_size();
      drop(live, answer.describe());
    }
  }

  void drop(const std::vector<Entry*>& entries, const std::string& reason) {
    for (Entry* entry : entries) entry->lost = true;
    report("dropped " + std::to_string(entries.size()) + " event(s): " + reason);
    outbox_.settle(0, entries.size(), 0);
  }

  Answer post(const char* route, const std::string& json) {
    Request request{session_url_ + route, headers(), gzip(json), options_.request_timeout, outbox_.abandoned()};
    int server_errors = 0;
    for (Seconds backoff = first_backoff;; backoff = (std::min)(backoff * 2, max_backoff)) {
      Answer answer{options_.transport->post(request), {}};
      answer.body = JsonParser::parse(answer.response.body);
      if (!answer.is_transient() && (answer.response.status < 500 || ++server_errors == max_server_errors))
        return answer;
      // One failure is routine: the service closes idle connections.
      if (backoff > first_backoff) report("retrying: " + answer.describe());
      const double jitter = std::uniform_real_distribution<double>(0.5, 1)(random_);
      if (!outbox_.pause((std::min)(answer.response.retry_after, max_retry_after) + backoff * jitter)) return answer;
    }
  }

  std::vector<std::pair<std::string, std::string>> headers() {
    std::string key;
    while (key.size() < 32) key += hex(static_cast<unsigned char>(random_()));
    std::vector<std::pair<std::string, std::string>> all = {
        {"Content-Type", "application/json"}, {"Content-Encoding", "gzip"}, {"Idempotency-Key", key}};
    if (!options_.api_key.empty()) all.emplace_back("Authorization", "Bearer " + options_.api_key);
    return all;
  }

  void report(const std::string& error) {
    outbox_.note_error(error);
    report_last_error();
  }

  template <class Callback, class Argument>
  void call(const Callback& callback, const Argument& argument) {
    if (!callback) return;
#ifdef __cpp_exceptions
    try {
      callback(argument);
    } catch (...) {
      outbox_.note_error("a callback raised an exception");
    }
#else
    callback(argument);
#endif
  }

  Outbox& outbox_;
  const std::string session_url_;
  Options options_;
  std::string settings_ = "{";
  Gaps gaps_;
  std::random_device random_;
  std::uint64_t next_seq_ = 0;
  std::size_t size_;
  std::chrono::steady_clock::time_point next_report_;
};

}  // namespace glitchwatch::detail
