// Events and verdicts as they travel.
#pragma once

#include <zlib.h>

#include <charconv>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>
#include <variant>

#include "../event.hpp"
#include "json.hpp"

namespace glitchwatch::detail {

inline std::string hex(unsigned char byte) { return {"0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]}; }

// Adds a comma, unless an object or an array has just begun.
inline std::string& separate(std::string& json) {
  return json.back() == '{' || json.back() == '[' ? json : json += ',';
}

inline void write_string(std::string& json, std::string_view text) {
  json += '"';
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\' || byte < ' ') json += "\\u00" + hex(byte);
    else json += letter;
  }
  json += '"';
}

inline std::string& write_key(std::string& json, std::string_view name) {
  write_string(separate(json), name);
  return json += ':';
}

inline void write_member(std::string& json, std::string_view name, std::string_view text) {
  if (!text.empty()) write_string(write_key(json, name), text);
}

inline void write_scalar(std::string& json, bool value) { json += value ? "true" : "false"; }

template <class T>
void write_scalar(std::string& json, T value) {
  char digits[32];
  json.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
}

inline void write_scalar(std::string& json, double value) {
  // By its bits: games are often built with -ffast-math, under which std::isnan is always false.
  constexpr std::uint64_t exponent = 0x7FFull << 52, fraction = (1ull << 52) - 1;
  std::uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  if ((bits & exponent) == exponent) {
    json += bits & fraction ? "\"NaN\"" : bits >> 63 ? "\"-Infinity\"" : "\"Infinity\"";
    return;
  }
  const std::size_t start = json.size();
  write_scalar<double>(json, value);
  if (json.find_first_of(".e", start) == json.npos) json += ".0";  // or 1.2e20 would read as too large an integer
}

inline void write_number(std::string& json, const Number& number) {
  std::visit([&](auto value) { write_scalar(json, value); }, number.held);
}

inline void write_variables(std::string& json, std::string_view field, const Variables& variables) {
  if (variables.empty()) return;
  write_key(json, field) += '{';
  for (const auto& [name, value] : variables) write_number(write_key(json, name), value);
  json += '}';
}

inline void write_event(std::string& json, const Event& event) {
  json += '{';
  if (event.tick) write_number(write_key(json, "tick"), *event.tick);
  write_member(json, "entity", event.entity);
  write_member(json, "type", event.type);
  write_member(json, "cause", event.cause);
  write_variables(json, "values", event.values);
  write_variables(json, "changes", event.changes);
  if (event.resync) {
    write_key(json, "resync") += "true";
  } else if (!event.resync_variables.empty()) {
    write_key(json, "resync") += '[';
    for (const std::string& name : event.resync_variables) write_string(separate(json), name);
    json += ']';
  }
  if (event.despawn) write_key(json, "despawn") += "true";
  if (!event.context_json.empty()) write_key(json, "context") += event.context_json;
  json += '}';
}

inline Anomaly read_anomaly(const Event& event, const Json& verdict) {
  Anomaly anomaly{event, verdict["seq"].index().value_or(0), verdict["score"].number().to_double(), {}};
  for (const Json& found : verdict["findings"].items) {
    anomaly.findings.push_back({found["variable"].text, found["kind"].text, found["detector"].text,
                                found["message"].text, found["observed"].number(), std::nullopt});
    const auto& range = found["expected"].items;
    if (range.size() == 2) anomaly.findings.back().expected.emplace(range[0].number(), range[1].number());
  }
  return anomaly;
}

inline std::string percent_encode(std::string_view name) {
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
  std::string encoded;
  for (const char letter : name) {
    if (plain.find(letter) != plain.npos) encoded += letter;
    else encoded += '%' + hex(static_cast<unsigned char>(letter));
  }
  return encoded;
}

// Empty if zlib is out of memory.
inline std::string gzip(const std::string& text) {
  constexpr int gzip_window = MAX_WBITS + 16, memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) return {};
  std::string packed(deflateBound(&stream, static_cast<uLong>(text.size())), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace glitchwatch::detail
