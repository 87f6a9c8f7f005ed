#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Glitchwatch
{
    /// <summary>Delivers a session's events in order, one batch in flight. docs/clients.md states the rules.</summary>
    sealed class Sender
    {
        const double FirstBackoff = 0.05, MaxBackoff = 5, MaxRetryAfter = 60; // seconds
        const int MaxServerErrors = 3; // a batch that breaks the service must not hold up those behind it

        readonly Outbox outbox;
        readonly Connection connection;
        readonly Callbacks callbacks;
        readonly string settings;
        readonly Gaps gaps = new();
        readonly Random jitter = new();
        readonly StringBuilder json = new();
        Entry[] batch = Array.Empty<Entry>();
        long nextSeq;
        int size;

        public Sender(Outbox outbox, Connection connection, Callbacks callbacks, SessionOptions options)
        {
            (this.outbox, this.connection, this.callbacks, size) = (outbox, connection, callbacks, outbox.BatchSize);
            json.Append('{').Member("build", options.Build);
            json.Member("profile", options.Profile).Member("baseline", options.Baseline);
            if (!IsJsonOrAbsent(options.MetaJson)) throw new ArgumentException("MetaJson is not JSON");
            if (!string.IsNullOrEmpty(options.MetaJson)) json.Key("meta").Append(options.MetaJson);
            settings = json.ToString();
        }

        public void SendUntilClosed()
        {
            while (outbox.Take() is Entry[] taken)
            {
                batch = taken;
                for (int i = 0; i < batch.Length; i++)
                    if (!IsJsonOrAbsent(batch[i].Event?.ContextJson)) Drop(new() { i }, "ContextJson is not JSON");
                callbacks.ReportLastError();
                for (int start = 0; start < batch.Length && !outbox.Abandoned.IsCancellationRequested;)
                {
                    int end = Math.Min(start + size, batch.Length);
                    if (TryToSend(start, end)) start = end;
                }
                outbox.Recycle(batch);
            }
        }

        public bool CloseSession(Outcome outcome)
        {
            if (outcome == Outcome.LeaveOpen || nextSeq == 0) return true; // at 0, the service never heard of it
            json.Clear().Append('{').Member("outcome", outcome == Outcome.Crashed ? "crashed" : "completed");
            Answer answer = Post("/close", json.Append('}').ToString());
            if (answer.Status != 200) callbacks.Report("could not close the session: " + answer.Description);
            return answer.Status == 200;
        }

        static bool IsJsonOrAbsent(string? text) => string.IsNullOrEmpty(text) || Json.Parse(text).Exists;

        /// <summary>False if this part of the batch must be tried again, after what the answer taught.</summary>
        bool TryToSend(int start, int end)
        {
            var live = new List<int>(end - start);
            json.Clear().Append(settings).Key("first_seq").Append(((Number)nextSeq).ToJson()).Key("events").Append('[');
            for (int i = start; i < end; i++)
            {
                if (batch[i].Event is not GameEvent next) gaps.LoseEverything();
                else if (batch[i].Lost) gaps.Lose(next);
                else
                {
                    gaps.Bridge(next);
                    next.WriteTo(json.Separate());
                    live.Add(i);
                }
            }
            if (live.Count == 0) return true;
            Answer answer = Post("/events?verdicts=anomalous", json.Append("]}").ToString());
            if (answer.Status == 200 && answer.Body["verdicts"].Exists)
            {
                Accept(live, answer.Body["verdicts"].Items);
                return true;
            }
            long stored = answer.Body["next_seq"].Index ?? nextSeq;
            if (answer.Status == 409 && stored != nextSeq) Realign(stored);
            else IsolateFault(live, answer);
            return false;
        }

        void Accept(List<int> live, List<Json> verdicts)
        {
            foreach (Json verdict in verdicts)
            {
                if (verdict["seq"].Index - nextSeq is long index && index >= 0 && index < live.Count)
                    callbacks.Announce(new Anomaly(batch[live[(int)index]].Event!, verdict));
            }
            nextSeq += live.Count;
            size = Math.Min(size + size / 4 + 1, outbox.BatchSize);
            outbox.Settle(sent: live.Count, anomalies: verdicts.Count);
        }

        // Behind us, the store lost events; ahead of our first batch, an earlier process wrote to the session.
        void Realign(long stored)
        {
            if (stored < nextSeq || nextSeq == 0) gaps.LoseEverything();
            nextSeq = stored;
        }

        void IsolateFault(List<int> live, Answer answer)
        {
            size = Math.Max(live.Count / 2, 1); // also keeps frequent bad events from each costing a full batch
            if (answer.Body["event"].Index is long index && index < live.Count)
            {
                Drop(live.GetRange((int)index, 1), answer.Description);
            }
            else if (answer.Status is not (400 or 413) || live.Count == 1)
            {
                size = outbox.BatchSize;
                Drop(live, answer.Description);
            }
        }

        void Drop(List<int> places, string reason)
        {
            foreach (int place in places) batch[place].Lost = true;
            callbacks.Report($"dropped {places.Count} event(s): {reason}");
            outbox.Settle(dropped: places.Count);
        }

        Answer Post(string route, string body)
        {
            string key = Guid.NewGuid().ToString("N");
            int serverErrors = 0;
            for (double backoff = FirstBackoff; ; backoff = Math.Min(backoff * 2, MaxBackoff))
            {
                Answer answer = connection.Post(route, body, key, outbox.Abandoned);
                if (!answer.IsTransient && (answer.Status < 500 || ++serverErrors == MaxServerErrors)) return answer;
                // One failure is routine: the service closes idle connections.
                if (backoff > FirstBackoff) callbacks.Report("retrying: " + answer.Description);
                double pause = Math.Min(answer.RetryAfter.TotalSeconds, MaxRetryAfter);
                pause += backoff * (1 + jitter.NextDouble()) / 2;
                if (outbox.Abandoned.WaitHandle.WaitOne(TimeSpan.FromSeconds(pause))) return answer;
                outbox.CountRetry();
            }
        }
    }
}
