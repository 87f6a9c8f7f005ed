#nullable enable
using System.Collections.Generic;

namespace Glitchwatch
{
    /// <summary>
    /// Which references of the service are out of date, because events were lost on the way to it.
    /// Either every variable is stale or none is, but for a set of exceptions.
    /// </summary>
    sealed class Gaps
    {
        // Bounds memory where entities keep coming; passing it costs each of them one resync.
        const int MaxExceptions = 200_000;

        readonly HashSet<(string? Type, string? Entity, string Variable)> exceptions = new();
        bool allStale;

        public void LoseEverything()
        {
            allStale = true;
            exceptions.Clear();
        }

        public void Lose(GameEvent lost)
        {
            SetStale(lost, lost.Values, true);
            SetStale(lost, lost.Changes, true);
            if (lost.Despawn) LoseEverything(); // the service still holds variables that this event does not name
        }

        /// <summary>
        /// Makes the whole event a resync if it reads a stale variable, as its variables explain each other.
        /// </summary>
        public void Bridge(GameEvent next)
        {
            if (!allStale && exceptions.Count == 0) return;
            foreach (var (name, _) in next.Values)
            {
                if (exceptions.Contains((next.Type, next.Entity, name)) == allStale) continue;
                next.Resync = true;
                SetStale(next, next.Values, false);
                return;
            }
        }

        void SetStale(GameEvent owner, IReadOnlyList<(string Name, Number Value)> variables, bool stale)
        {
            foreach (var (name, _) in variables)
            {
                if (stale == allStale) exceptions.Remove((owner.Type, owner.Entity, name));
                else exceptions.Add((owner.Type, owner.Entity, name));
            }
            if (exceptions.Count > MaxExceptions) LoseEverything();
        }
    }
}
