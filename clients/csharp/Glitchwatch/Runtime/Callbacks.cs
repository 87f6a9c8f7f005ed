#nullable enable
using System;
using System.Diagnostics;
using System.Threading;

namespace Glitchwatch
{
    /// <summary>Calls the game back on the thread that it chose, and keeps its exceptions from the sender.</summary>
    sealed class Callbacks
    {
        // A fault that comes with every event must not flood the game's log.
        static readonly TimeSpan ReportInterval = TimeSpan.FromSeconds(5);

        readonly Outbox outbox;
        readonly Action<Anomaly>? onAnomaly;
        readonly Action<string>? onError;
        readonly SynchronizationContext? context;
        Stopwatch? sinceReport;

        public Callbacks(Outbox outbox, SessionOptions options)
        {
            this.outbox = outbox;
            (onAnomaly, onError, context) = (options.OnAnomaly, options.OnError, options.CallbackContext);
        }

        public void Announce(Anomaly anomaly) => Call(onAnomaly, anomaly);

        public void Report(string error)
        {
            outbox.NoteError(error);
            ReportLastError();
        }

        public void ReportLastError()
        {
            if (sinceReport?.Elapsed < ReportInterval && !outbox.Abandoned.IsCancellationRequested) return;
            if (outbox.TakeError() is not string error) return;
            sinceReport = Stopwatch.StartNew();
            Call(onError, error);
        }

        void Call<T>(Action<T>? callback, T argument)
        {
            if (callback == null) return;
            if (context == null) Guarded(null);
            else context.Post(Guarded, null);

            void Guarded(object? state)
            {
                try
                {
                    callback(argument);
                }
                catch (Exception error)
                {
                    outbox.NoteError($"a callback raised {error}");
                }
            }
        }
    }
}
