#pragma once

#include <curl/curl.h>

#include <cstddef>
#include <memory>
#include <string>

#include "transport.hpp"

namespace glitchwatch {

// Keeps one connection alive. For one session at a time.
class CurlTransport : public Transport {
 public:
  Response post(const Request& request) override {
    Response response;
    if (!handle_) {
      response.body = "libcurl could not be initialised";
      return response;
    }
    CURL* curl = handle_.get();
    curl_slist* headers = curl_slist_append(nullptr, "Expect:");  // or large bodies wait for a go-ahead
    for (const auto& [name, value] : request.headers) {
      headers = curl_slist_append(headers, (name + ": " + value).c_str());
    }
    curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count() * 1000));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);  // signals belong to the game
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &append);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &is_cancelled);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &request);
    const CURLcode result = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    if (result != CURLE_OK) {
      response.body = curl_easy_strerror(result);
      return response;
    }
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    response.status = static_cast<int>(status);
    response.retry_after = Seconds(static_cast<double>(retry_after));
    return response;
  }

 private:
  static CURL* open() {
    // Once, under the guard of a static: before 7.84 this is not safe on two threads at a time.
    static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
    return initialised == CURLE_OK ? curl_easy_init() : nullptr;
  }

  static std::size_t append(char* data, std::size_t size, std::size_t count, void* body) {
    static_cast<std::string*>(body)->append(data, size * count);
    return size * count;
  }

  static int is_cancelled(void* request, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<const Request*>(request)->cancelled ? 1 : 0;
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{open(), &curl_easy_cleanup};
};

}  // namespace glitchwatch
