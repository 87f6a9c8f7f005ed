// The bounded queue between the game's threads and the sender, and the count of what became of each event.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../options.hpp"

namespace glitchwatch::detail {

// An event, or without one a gap. A lost event keeps its place, so that the readings after it resync.
struct Entry {
  std::optional<Event> event;
  bool lost = false;
};

class Outbox {
 public:
  explicit Outbox(const Options& options)
      : capacity_((std::max)(options.queue_size, std::size_t{1})),
        batch_size_(std::clamp(options.batch_size, std::size_t{1}, capacity_)),
        interval_((std::max)(options.flush_interval, Seconds(0.001))) {}

  std::size_t batch_size() const { return batch_size_; }
  const std::atomic<bool>& abandoned() const { return abandoned_; }

  Stats stats() const {
    Lock lock(mutex_);
    return stats_;
  }

  bool put(Event&& event) {
    Lock lock(mutex_);
    if (closed_ || stats_.queued >= capacity_) {
      end_in_gap();
      ++stats_.dropped;
      set_error(closed_ ? "dropped an event: the session is closed" : "dropped an event: the queue is full");
      return false;
    }
    items_.push_back({std::move(event)});
    ++stats_.queued;
    if (items_.size() == batch_size_) changed_.notify_all();
    return true;
  }

  void put_gap() {
    Lock lock(mutex_);
    end_in_gap();
  }

  // Waits for a full batch, a flush or the interval. False once the outbox is closed and empty.
  bool take(std::vector<Entry>& batch) {
    batch.clear();
    Lock lock(mutex_);
    wait(lock, interval_, [&] { return closed_ || items_.size() >= batch_size_ || settled_ < flush_until_; });
    if (closed_ && stats_.queued == 0) return false;
    for (; batch.size() < batch_size_ && !items_.empty(); items_.pop_front())
      batch.push_back(std::move(items_.front()));
    return true;
  }

  void settle(std::uint64_t sent, std::uint64_t dropped, std::uint64_t anomalies) {
    Lock lock(mutex_);
    if (!abandoned_) count(sent, dropped, anomalies);
  }

  // Waits before a retry, and counts it. False if the outbox was abandoned meanwhile.
  bool pause(Seconds duration) {
    Lock lock(mutex_);
    if (wait(lock, duration, [&] { return abandoned_.load(); })) return false;
    ++stats_.retries;
    return true;
  }

  void note_error(const std::string& error) {
    Lock lock(mutex_);
    if (!abandoned_) set_error(error.c_str());
  }

  // Empty unless there was an error since the last call.
  std::string take_error() {
    Lock lock(mutex_);
    return std::exchange(unreported_, false) ? stats_.last_error : std::string();
  }

  bool flush(Seconds timeout) {
    Lock lock(mutex_);
    const std::uint64_t target = flush_until_ = settled_ + stats_.queued;
    changed_.notify_all();
    return wait(lock, timeout, [&] { return settled_ >= target; });
  }

  // Gives the sender this long to finish, then gives up on what is still queued.
  void close(Seconds timeout) {
    Lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
    wait(lock, timeout, [&] { return sender_done_; });
    if (stats_.queued > 0) {
      const std::string cause = stats_.last_error.empty() ? "the service is slow" : stats_.last_error;
      set_error(("dropped " + std::to_string(stats_.queued) + " event(s) on closing: " + cause).c_str());
    }
    items_.clear();
    abandoned_ = true;
    count(0, stats_.queued, 0);
  }

  void mark_sender_done() {
    Lock lock(mutex_);
    sender_done_ = true;
    changed_.notify_all();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  template <class Condition>
  bool wait(Lock& lock, Seconds timeout, Condition condition) {
    constexpr Seconds forever(1e9);  // more would overflow the clock
    return changed_.wait_for(lock, (std::min)(timeout, forever), condition);
  }

  void end_in_gap() {
    if (items_.empty() || items_.back().event) items_.emplace_back();
  }

  void set_error(const char* error) {
    stats_.last_error = error;
    unreported_ = true;
  }

  void count(std::uint64_t sent, std::uint64_t dropped, std::uint64_t anomalies) {
    stats_.sent += sent;
    stats_.dropped += dropped;
    stats_.anomalies += anomalies;
    stats_.queued -= sent + dropped;
    settled_ += sent + dropped;
    changed_.notify_all();
  }

  const std::size_t capacity_;
  const std::size_t batch_size_;
  const Seconds interval_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> items_;
  Stats stats_;
  std::uint64_t settled_ = 0;
  std::uint64_t flush_until_ = 0;
  bool closed_ = false;
  bool sender_done_ = false;
  bool unreported_ = false;
  std::atomic<bool> abandoned_{false};
};

}  // namespace glitchwatch::detail
