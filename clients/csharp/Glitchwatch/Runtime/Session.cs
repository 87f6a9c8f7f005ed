#nullable enable
using System;
using System.Threading;

namespace Glitchwatch
{
    /// <summary>Queues events and sends them from a thread of its own. Any thread may track.</summary>
    public sealed class Session : IDisposable
    {
        readonly Outbox outbox;
        readonly Callbacks callbacks;
        readonly Thread thread;
        readonly TimeSpan closeTimeout;
        int closing;
        volatile Outcome outcome;
        volatile bool finished;

        /// <exception cref="ArgumentException">The URL or an option cannot be used.</exception>
        public Session(string url, string game, string session, SessionOptions? options = null)
        {
            options ??= new SessionOptions();
            closeTimeout = options.CloseTimeout;
            outbox = new Outbox(options);
            callbacks = new Callbacks(outbox, options);
            var connection = new Connection(url, game, session, options);
            var sender = new Sender(outbox, connection, callbacks, options);
            thread = new Thread(() => Run(sender, connection)) { Name = "Glitchwatch", IsBackground = true };
            thread.Start();
        }

        public Stats Stats => outbox.Stats;

        /// <summary>Queues a copy of the event. Never waits or throws; false if it was dropped at once.</summary>
        public bool Track(GameEvent gameEvent) => gameEvent != null && outbox.Put(gameEvent);

        /// <summary>Lets every variable's next reading only set its reference, as after loading a save.</summary>
        public void ResyncAll() => outbox.PutGap();

        /// <summary>Waits until everything tracked so far is answered or dropped. False if time ran out.</summary>
        public bool Flush(TimeSpan timeout) => outbox.Flush(timeout);

        /// <summary>
        /// Sends what is queued, then closes the session on the service. False if that failed or took longer
        /// than CloseTimeout; what was still queued then counts as dropped.
        /// </summary>
        public bool Close(Outcome outcome = Outcome.Completed)
        {
            if (Interlocked.Exchange(ref closing, 1) == 0)
            {
                this.outcome = outcome;
                outbox.Close();
                thread.Join(closeTimeout);
                outbox.Abandon();
                callbacks.ReportLastError();
            }
            return finished;
        }

        public void Dispose() => Close();

        void Run(Sender sender, Connection connection)
        {
            try
            {
                sender.SendUntilClosed();
                finished = !outbox.Abandoned.IsCancellationRequested && sender.CloseSession(outcome);
            }
            catch (Exception error) // left alone, it would end the game's process
            {
                outbox.NoteError($"the sender stopped: {error}");
            }
            finally
            {
                connection.Dispose();
            }
        }
    }
}
