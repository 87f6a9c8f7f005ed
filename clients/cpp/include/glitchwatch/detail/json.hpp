// Reads JSON without exceptions, and the same under every locale.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "../event.hpp"

namespace glitchwatch::detail {

template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

struct Json {
  bool exists = false;
  std::string name;         // the key under which an object holds this value
  std::string text;         // a string's content, or a number or literal as it was written
  std::vector<Json> items;  // an array's items or an object's members

  const Json& operator[](std::string_view key) const {
    static const Json missing;
    for (const Json& item : items) {
      if (item.name == key) return item;
    }
    return missing;
  }

  std::optional<std::uint64_t> index() const { return parse_integer<std::uint64_t>(text); }

  Number number() const {
    if (const auto value = parse_integer<std::int64_t>(text)) return *value;
    if (const auto value = index()) return *value;
    if (text == "Infinity") return std::numeric_limits<double>::infinity();
    if (text == "-Infinity") return -std::numeric_limits<double>::infinity();
    std::istringstream stream(text);  // libc++ before 20 has no from_chars for double
    stream.imbue(std::locale::classic());
    double value = 0;
    return stream >> value ? value : std::numeric_limits<double>::quiet_NaN();
  }
};

// Exact about structure. It leaves the spelling of numbers and literals to whoever uses them.
class JsonParser {
 public:
  // The result does not exist if the text is not JSON.
  static Json parse(std::string_view text) {
    JsonParser parser(text);
    Json root;
    return parser.read_value(root, 0) && parser.at_end() ? root : Json();
  }

 private:
  static constexpr int max_depth = 64;

  explicit JsonParser(std::string_view text) : rest_(text) {}

  bool read_value(Json& value, int depth) {
    value.exists = true;
    if (at_end() || depth > max_depth) return false;
    if (accept('{')) return read_container(value, '}', depth);
    if (accept('[')) return read_container(value, ']', depth);
    if (rest_.front() == '"') return read_string(value.text);
    value.text = take(rest_.find_first_not_of("0123456789+-.eEtrufalsn"));
    return !value.text.empty();
  }

  bool read_container(Json& container, char closer, int depth) {
    while (!accept(closer)) {
      if (!container.items.empty() && !accept(',')) return false;
      Json& item = container.items.emplace_back();
      if (closer == '}' && !(read_string(item.name) && accept(':'))) return false;
      if (!read_value(item, depth + 1)) return false;
    }
    return true;
  }

  bool read_string(std::string& text) {
    if (!accept('"')) return false;
    while (true) {
      text += take(rest_.find_first_of("\"\\"));
      const std::string_view stop = take(1);
      if (stop != "\\") return stop == "\"";
      if (!read_escape(text)) return false;
    }
  }

  bool read_escape(std::string& text) {
    constexpr std::string_view written = "\"\\/bfnrt", meant = "\"\\/\b\f\n\r\t";
    const std::string_view letter = take(1);
    if (letter != "u") {
      const std::size_t at = letter.empty() ? written.npos : written.find(letter);
      if (at != written.npos) text += meant[at];
      return at != written.npos;
    }
    auto code = parse_integer<std::uint32_t>(take(4), 16);
    if (code && *code >= 0xD800 && *code < 0xDC00) {
      const auto low = take(2) == "\\u" ? parse_integer<std::uint32_t>(take(4), 16) : std::nullopt;
      if (!low) return false;
      code = 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF);
    }
    if (code) append_utf8(text, *code);
    return code.has_value();
  }

  static void append_utf8(std::string& text, std::uint32_t code) {
    constexpr std::uint32_t lead_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text += static_cast<char>(lead_marks[trailing] | (code >> (6 * trailing)));
    while (trailing-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * trailing)) & 0x3F));
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool at_end() {
    take(rest_.find_first_not_of(" \t\r\n"));
    return rest_.empty();
  }

  bool accept(char letter) { return !at_end() && rest_.front() == letter && !take(1).empty(); }

  std::string_view rest_;
};

}  // namespace glitchwatch::detail
