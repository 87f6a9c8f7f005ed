#nullable enable
using System;
using System.Threading;

namespace Glitchwatch
{
    public sealed class SessionOptions
    {
        public string? Build { get; set; }
        public string? Profile { get; set; }
        public string? Baseline { get; set; }

        /// <summary>A JSON object, such as the map and the seed.</summary>
        public string? MetaJson { get; set; }

        public string? ApiKey { get; set; } = Environment.GetEnvironmentVariable("GLITCHWATCH_API_KEY");

        public Action<Anomaly>? OnAnomaly { get; set; }

        /// <summary>Told of drops and outages, at most once in five seconds.</summary>
        public Action<string>? OnError { get; set; } = error => Console.Error.WriteLine("Glitchwatch: " + error);

        /// <summary>
        /// Where the callbacks run. Options made on Unity's or Godot's main thread default to that thread;
        /// null means the sender's own.
        /// </summary>
        public SynchronizationContext? CallbackContext { get; set; } = SynchronizationContext.Current;

        public int BatchSize { get; set; } = 500;
        public int QueueSize { get; set; } = 100_000;
        public TimeSpan FlushInterval { get; set; } = TimeSpan.FromSeconds(0.25);
        public TimeSpan RequestTimeout { get; set; } = TimeSpan.FromSeconds(30);
        public TimeSpan CloseTimeout { get; set; } = TimeSpan.FromSeconds(10);
    }

    /// <summary>How a session ends. LeaveOpen sends what is queued, and lets another process go on.</summary>
    public enum Outcome { Completed, Crashed, LeaveOpen }

    /// <summary>Every tracked event is in one of Sent, Dropped and Queued.</summary>
    public struct Stats
    {
        public long Sent, Dropped, Queued, Anomalies, Retries;
        public string? LastError;
    }
}
