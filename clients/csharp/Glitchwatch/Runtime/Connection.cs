#nullable enable
using System;
using System.IO;
using System.IO.Compression;
using System.Net.Http;
using System.Text;
using System.Threading;

namespace Glitchwatch
{
    sealed class Answer
    {
        public const int NoAnswer = 0;

        public Answer(int status, string text, TimeSpan retryAfter = default)
        {
            (Status, Body, RetryAfter) = (status, Json.Parse(text), retryAfter);
            Description = status == NoAnswer
                ? text
                : $"{Body["detail"].Text ?? "the answer is not from Glitchwatch"} (HTTP {status})";
        }

        public int Status { get; }
        public Json Body { get; }
        public TimeSpan RetryAfter { get; }
        public string Description { get; }
        public bool IsTransient => Status is NoAnswer or 408 or 429 or 502 or 503 or 504;
    }

    /// <summary>Posts gzipped JSON to one session over a kept-alive connection.</summary>
    sealed class Connection : IDisposable
    {
        readonly HttpClient http;
        readonly string sessionUrl;

        public Connection(string url, string game, string session, SessionOptions options)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out Uri? parsed) || parsed.Scheme is not ("http" or "https"))
                throw new ArgumentException($"the service's URL must look like http://127.0.0.1:8080, not '{url}'");
            (game, session) = (Uri.EscapeDataString(game), Uri.EscapeDataString(session));
            sessionUrl = $"{url.TrimEnd('/')}/v1/games/{game}/sessions/{session}";
            http = new HttpClient(new HttpClientHandler { AllowAutoRedirect = false });
            http.Timeout = options.RequestTimeout;
            http.DefaultRequestHeaders.ExpectContinue = false;
            if (options.ApiKey?.Trim() is { Length: > 0 } key)
                http.DefaultRequestHeaders.Add("Authorization", "Bearer " + key);
        }

        public Answer Post(string route, string json, string idempotencyKey, CancellationToken cancel)
        {
            try
            {
                using var request = new HttpRequestMessage(HttpMethod.Post, sessionUrl + route);
                request.Headers.Add("Idempotency-Key", idempotencyKey);
                request.Content = new ByteArrayContent(Gzip(json));
                request.Content.Headers.Add("Content-Type", "application/json");
                request.Content.Headers.Add("Content-Encoding", "gzip");
                using HttpResponseMessage response = http.SendAsync(request, cancel).GetAwaiter().GetResult();
                byte[] body = response.Content.ReadAsByteArrayAsync().GetAwaiter().GetResult();
                TimeSpan retryAfter = response.Headers.RetryAfter?.Delta ?? TimeSpan.Zero;
                return new Answer((int)response.StatusCode, Encoding.UTF8.GetString(body), retryAfter);
            }
            catch (Exception error) // Mono, IL2CPP and .NET each throw their own kinds
            {
                return new Answer(Answer.NoAnswer, $"no answer from {new Uri(sessionUrl).Authority}: {error.Message}");
            }
        }

        public void Dispose() => http.Dispose();

        static byte[] Gzip(string text)
        {
            var packed = new MemoryStream();
            using (var gzip = new GZipStream(packed, CompressionLevel.Fastest))
                gzip.Write(Encoding.UTF8.GetBytes(text));
            return packed.ToArray();
        }
    }
}
