#include <cstdio>
#include <ctime>
#include <glitchwatch/session.hpp>
#include <iostream>
#include <locale>
#include <mutex>

using namespace glitchwatch;
using namespace glitchwatch::detail;

std::mutex heard;
std::string anomalies = "[", errors = "[";

// Enough for the flat objects that the tests send as `meta` and `context`: every member becomes a string.
std::string flat_object(const Json& object) {
  if (!object.exists) return "";
  std::string json = "{";
  for (const Json& member : object.items) write_member(json, member.name, member.text);
  return json + "}";
}

Number to_number(const Json& value) {
  return value.text == "true" || value.text == "false" ? Number(value.text == "true") : value.number();
}

Event to_event(const Json& fields) {
  Event event;
  if (fields["tick"].exists) event.tick = to_number(fields["tick"]);
  event.entity = fields["entity"].text;
  event.type = fields["type"].text;
  event.cause = fields["cause"].text;
  for (const Json& value : fields["values"].items) event.values.emplace_back(value.name, to_number(value));
  for (const Json& value : fields["changes"].items) event.changes.emplace_back(value.name, to_number(value));
  for (const Json& name : fields["resync"].items) event.resync_variables.push_back(name.text);
  event.resync = fields["resync"].text == "true";
  event.despawn = fields["despawn"].text == "true";
  event.context_json = flat_object(fields["context"]);
  return event;
}

void remember(const Anomaly& anomaly) {
  std::lock_guard<std::mutex> lock(heard);
  std::string& json = separate(anomalies) += '{';
  write_number(write_key(json, "seq"), anomaly.seq);
  write_number(write_key(json, "score"), anomaly.score);
  if (anomaly.event.tick) write_number(write_key(json, "tick"), *anomaly.event.tick);
  write_key(json, "findings") += '[';
  for (const Finding& finding : anomaly.findings) {
    separate(json) += '{';
    write_member(json, "variable", finding.variable);
    write_member(json, "kind", finding.kind);
    write_member(json, "detector", finding.detector);
    write_member(json, "message", finding.message);
    write_number(write_key(json, "observed"), finding.observed);
    write_key(json, "expected") += finding.expected ? "[" : "null";
    if (finding.expected) {
      write_number(json, finding.expected->first);
      write_number(separate(json), finding.expected->second);
      json += ']';
    }
    json += '}';
  }
  json += "]}";
}

Options to_options(const Json& command) {
  const auto seconds = [&](const char* name, Seconds& option) {
    if (command[name].exists) option = Seconds(command[name].number().to_double());
  };
  Options options;
  options.build = command["build"].text;
  options.profile = command["profile"].text;
  options.api_key = command["api_key"].text;
  options.meta_json = flat_object(command["meta"]);
  options.batch_size = command["batch_size"].index().value_or(options.batch_size);
  options.queue_size = command["queue_size"].index().value_or(options.queue_size);
  seconds("flush_interval", options.flush_interval);
  seconds("request_timeout", options.request_timeout);
  seconds("close_timeout", options.close_timeout);
  options.on_anomaly = remember;
  options.on_error = [](const std::string& error) {
    std::lock_guard<std::mutex> lock(heard);
    write_string(separate(errors), error);
  };
  return options;
}

long thread_nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void time_calls(Session& session, std::uint64_t first, std::uint64_t calls, std::string& json) {
  const long started = thread_nanoseconds();
  for (std::uint64_t tick = first; tick < first + calls; ++tick) {
    Event event;
    event.tick = tick;
    event.entity = "p1";
    event.values = {{"gold", tick}, {"hp", 100}, {"x", double(tick) * 0.5}, {"y", 2.5}};
    session.track(std::move(event));
  }
  const long tracked = thread_nanoseconds();
  for (std::uint64_t tick = first; tick < first + calls; ++tick) {
    static char line[200];
    std::snprintf(line, sizeof line, R"({"tick":%lu,"entity":"%s","values":{"gold":%lu,"hp":%d,"x":%.17g,"y":%.17g}})",
                  tick, "p1", tick, 100, double(tick) * 0.5, 2.5);
  }
  write_number(write_key(json += '{', "peer"), thread_nanoseconds() - tracked);
  write_number(write_key(json, "track"), tracked - started);
  json += '}';
}

void perform(const Json& command, std::optional<Session>& session, std::string& json) {
  const std::string& action = command["do"].text;
  if (action == "track") {
    int taken = 0;
    for (const Json& fields : command["events"].items) taken += session->track(to_event(fields));
    write_number(json, taken);
  } else if (action == "flush") {
    write_number(json, session->flush(Seconds(command["timeout"].number().to_double())));
  } else if (action == "close") {
    const std::string& name = command["outcome"].text;
    write_number(json, session->close(name == "null"      ? Outcome::leave_open
                                      : name == "crashed" ? Outcome::crashed
                                                          : Outcome::completed));
  } else if (action == "time") {
    time_calls(*session, *command["first"].index(), *command["calls"].index(), json);
  } else {
    if (action == "resync_all") session->resync_all();
    if (action == "open") {
      session.emplace(command["url"].text, command["game"].text, command["session"].text, to_options(command));
    }
    json += "null";
  }
}

int main(int, char** arguments) {
  std::locale::global(std::locale(arguments[1]));  // aborts if there is no such locale
  std::optional<Session> session;
  for (std::string line; std::getline(std::cin, line);) {
    std::string json = "{";
    perform(JsonParser::parse(line), session, write_key(json, "result"));
    const Stats stats = session->stats();
    write_key(json, "stats") += '{';
    for (const auto& [name, count] : Variables{{"sent", stats.sent},
                                               {"dropped", stats.dropped},
                                               {"queued", stats.queued},
                                               {"anomalies", stats.anomalies},
                                               {"retries", stats.retries}}) {
      write_number(write_key(json, name), count);
    }
    write_string(write_key(json, "last_error"), stats.last_error);
    std::lock_guard<std::mutex> lock(heard);
    write_key(json += '}', "anomalies") += std::exchange(anomalies, "[") + "]";
    write_key(json, "errors") += std::exchange(errors, "[") + "]";
    std::cout << json << '}' << std::endl;
  }
}
