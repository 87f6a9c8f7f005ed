#nullable enable
using System.Collections.Generic;
using System.Text;

namespace Glitchwatch
{
    /// <summary>
    /// Readings or differences of one entity's variables. Track takes a copy, so one instance can be
    /// cleared and filled again without allocating.
    /// </summary>
    public sealed class GameEvent
    {
        readonly List<(string Name, Number Value)> values = new();
        readonly List<(string Name, Number Value)> changes = new();
        readonly List<string> resynced = new();

        public Number? Tick { get; set; }
        public string? Entity { get; set; }
        public string? Type { get; set; }
        public string? Cause { get; set; }

        /// <summary>These readings only set the reference, as after a respawn.</summary>
        public bool Resync { get; set; }

        /// <summary>Forget the entity after this event.</summary>
        public bool Despawn { get; set; }

        /// <summary>JSON of at most 2 KiB, kept with an anomaly and never scored.</summary>
        public string? ContextJson { get; set; }

        public IReadOnlyList<(string Name, Number Value)> Values => values;
        public IReadOnlyList<(string Name, Number Value)> Changes => changes;

        /// <summary>Adds a reading; with <paramref name="resync"/>, one that only sets the reference.</summary>
        public GameEvent Value(string name, Number value, bool resync = false)
        {
            values.Add((name, value));
            if (resync) resynced.Add(name);
            return this;
        }

        /// <summary>Adds a difference. An event has readings or differences, not both.</summary>
        public GameEvent Change(string name, Number difference)
        {
            changes.Add((name, difference));
            return this;
        }

        public GameEvent Clear()
        {
            Tick = null;
            Entity = Type = Cause = ContextJson = null;
            Resync = Despawn = false;
            values.Clear();
            changes.Clear();
            resynced.Clear();
            return this;
        }

        internal GameEvent CopyFrom(GameEvent other)
        {
            (Tick, Entity, Type, Cause) = (other.Tick, other.Entity, other.Type, other.Cause);
            (Resync, Despawn, ContextJson) = (other.Resync, other.Despawn, other.ContextJson);
            Copy(other.values, values);
            Copy(other.changes, changes);
            Copy(other.resynced, resynced);
            return this;
        }

        // AddRange allocates a temporary array in some of Unity's class libraries.
        static void Copy<T>(List<T> from, List<T> to)
        {
            to.Clear();
            for (int i = 0; i < from.Count; i++) to.Add(from[i]);
        }

        internal void WriteTo(StringBuilder json)
        {
            json.Append('{');
            if (Tick is Number tick) json.Key("tick").Append(tick.ToJson());
            json.Member("entity", Entity).Member("type", Type).Member("cause", Cause);
            WriteVariables(json, "values", values);
            WriteVariables(json, "changes", changes);
            if (Resync)
            {
                json.Key("resync").Append("true");
            }
            else if (resynced.Count > 0)
            {
                json.Key("resync").Append('[');
                foreach (string name in resynced) json.Separate().Quote(name);
                json.Append(']');
            }
            if (Despawn) json.Key("despawn").Append("true");
            if (!string.IsNullOrEmpty(ContextJson)) json.Key("context").Append(ContextJson);
            json.Append('}');
        }

        static void WriteVariables(StringBuilder json, string field, List<(string Name, Number Value)> variables)
        {
            if (variables.Count == 0) return;
            json.Key(field).Append('{');
            foreach (var (name, value) in variables) json.Key(name).Append(value.ToJson());
            json.Append('}');
        }
    }
}
