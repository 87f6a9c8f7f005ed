// Tracks from four threads through a transport that flags the first event, with a callback that throws.
#include <atomic>
#include <cstdio>
#include <glitchwatch/session.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

struct FlagsFirstEvent : glitchwatch::Transport {
  glitchwatch::Response post(const glitchwatch::Request& request) override {
    if (first) std::puts(request.url.c_str());
    return {200, std::exchange(first, false) ? R"({"verdicts":[{"seq":0,"score":1}]})" : R"({"verdicts":[]})"};
  }

  bool first = true;
};

int main() {
  glitchwatch::Options options;
  options.transport = std::make_shared<FlagsFirstEvent>();
  options.on_anomaly = [](const glitchwatch::Anomaly&) { throw std::runtime_error("from the game"); };
  glitchwatch::Session session("engine://service/", "my game", "s1", options);
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      glitchwatch::Event event;
      event.changes = {{"gold", 1}};
      for (int count = 0; count < 5000; ++count) session.track(event);
    });
  }
  for (std::thread& thread : threads) thread.join();
  if (!session.close()) return 1;
  std::printf("%s sent; %s\n", std::to_string(session.stats().sent).c_str(), session.stats().last_error.c_str());
}
