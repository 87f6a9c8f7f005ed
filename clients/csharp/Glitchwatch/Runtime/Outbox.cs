#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Glitchwatch
{
    /// <summary>An event, or with null a gap. A lost event keeps its place, so that later readings resync.</summary>
    struct Entry
    {
        public GameEvent? Event;
        public bool Lost;
    }

    /// <summary>The bounded queue between the game and the sender, and the count of what became of each event.</summary>
    sealed class Outbox
    {
        const int MaxSpares = 10_000; // events kept for reuse, so that tracking makes no garbage

        readonly object gate = new();
        readonly Queue<GameEvent?> items = new(); // null stands for a gap
        readonly Stack<GameEvent> spares = new();
        readonly CancellationTokenSource abandon = new();
        readonly int capacity;
        readonly TimeSpan interval;
        Stats stats;
        long settled, flushUntil;
        bool closed, endsInGap;
        string? unreported;

        public Outbox(SessionOptions options)
        {
            if (options.QueueSize < 1 || options.BatchSize < 1 || options.FlushInterval <= TimeSpan.Zero)
                throw new ArgumentException("QueueSize, BatchSize and FlushInterval must be positive");
            capacity = options.QueueSize;
            interval = options.FlushInterval;
            BatchSize = Math.Min(options.BatchSize, capacity);
        }

        public int BatchSize { get; }

        public CancellationToken Abandoned => abandon.Token;

        public Stats Stats
        {
            get { lock (gate) return stats; }
        }

        public bool Put(GameEvent tracked)
        {
            lock (gate)
            {
                if (closed || stats.Queued >= capacity)
                {
                    PutGap();
                    stats.Dropped++;
                    stats.LastError = unreported =
                        closed ? "dropped an event: the session is closed" : "dropped an event: the queue is full";
                    return false;
                }
                items.Enqueue((spares.Count > 0 ? spares.Pop() : new GameEvent()).CopyFrom(tracked));
                endsInGap = false;
                stats.Queued++;
                if (items.Count == BatchSize) Monitor.PulseAll(gate);
                return true;
            }
        }

        public void PutGap()
        {
            lock (gate)
            {
                if (!endsInGap) items.Enqueue(null);
                endsInGap = true;
            }
        }

        /// <summary>Waits for a full batch, a flush or the interval. Null once closed and empty.</summary>
        public Entry[]? Take()
        {
            lock (gate)
            {
                WaitFor(() => closed || items.Count >= BatchSize || settled < flushUntil, interval);
                if (closed && stats.Queued == 0) return null;
                var batch = new Entry[Math.Min(BatchSize, items.Count)];
                for (int i = 0; i < batch.Length; i++) batch[i].Event = items.Dequeue();
                endsInGap &= items.Count > 0;
                return batch;
            }
        }

        public void Recycle(Entry[] batch)
        {
            lock (gate)
            {
                foreach (Entry entry in batch)
                    if (entry.Event != null && spares.Count < MaxSpares) spares.Push(entry.Event);
            }
        }

        public void Settle(long sent = 0, long dropped = 0, long anomalies = 0)
        {
            lock (gate)
            {
                if (Abandoned.IsCancellationRequested) return;
                stats.Sent += sent;
                stats.Dropped += dropped;
                stats.Anomalies += anomalies;
                stats.Queued -= sent + dropped;
                settled += sent + dropped;
                Monitor.PulseAll(gate);
            }
        }

        public void CountRetry()
        {
            lock (gate) stats.Retries++;
        }

        public void NoteError(string error)
        {
            lock (gate)
            {
                if (!Abandoned.IsCancellationRequested) stats.LastError = unreported = error;
            }
        }

        public string? TakeError()
        {
            lock (gate) return Interlocked.Exchange(ref unreported, null);
        }

        public bool Flush(TimeSpan timeout)
        {
            lock (gate)
            {
                long target = flushUntil = settled + stats.Queued;
                Monitor.PulseAll(gate);
                return WaitFor(() => settled >= target, timeout);
            }
        }

        public void Close()
        {
            lock (gate)
            {
                closed = true;
                Monitor.PulseAll(gate);
            }
        }

        /// <summary>Gives up on what is still queued, and stops counting.</summary>
        public void Abandon()
        {
            lock (gate)
            {
                string cause = stats.LastError ?? "the service is slow";
                if (stats.Queued > 0) NoteError($"dropped {stats.Queued} event(s) on closing: {cause}");
                Settle(dropped: stats.Queued);
                items.Clear();
                abandon.Cancel();
            }
        }

        bool WaitFor(Func<bool> condition, TimeSpan timeout)
        {
            if (timeout == Timeout.InfiniteTimeSpan) timeout = TimeSpan.MaxValue;
            var clock = Stopwatch.StartNew();
            while (!condition())
            {
                double left = Math.Min((timeout - clock.Elapsed).TotalMilliseconds, int.MaxValue);
                if (left <= 0) return false;
                Monitor.Wait(gate, (int)Math.Ceiling(left));
            }
            return true;
        }
    }
}
