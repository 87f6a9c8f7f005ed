#nullable enable
using System.Collections.Generic;

namespace Glitchwatch
{
    /// <summary>An anomalous event and what the service said of it.</summary>
    public sealed class Anomaly
    {
        public GameEvent Event { get; }
        public long Seq { get; }
        public double Score { get; }

        /// <summary>The likeliest culprit comes first.</summary>
        public IReadOnlyList<Finding> Findings { get; }

        internal Anomaly(GameEvent gameEvent, Json verdict)
        {
            Event = new GameEvent().CopyFrom(gameEvent);
            Seq = verdict["seq"].Index ?? 0;
            Score = verdict["score"].ToNumber().ToDouble();
            Findings = verdict["findings"].Items.ConvertAll(finding => new Finding(finding));
        }

        public override string ToString() =>
            $"event {Seq}" + (Event.Tick is null ? "" : $", tick {Event.Tick}") +
            (Event.Entity is null ? "" : $", entity {Event.Entity}") + $": {Findings[0].Message}";
    }

    public sealed class Finding
    {
        public string Variable { get; }
        public string Kind { get; }
        public string Detector { get; }
        public string Message { get; }

        /// <summary>The change that was seen.</summary>
        public Number Observed { get; }

        /// <summary>The range of ordinary changes, where there is one.</summary>
        public (Number Low, Number High)? Expected { get; }

        internal Finding(Json finding)
        {
            Variable = finding["variable"].Text ?? "";
            Kind = finding["kind"].Text ?? "";
            Detector = finding["detector"].Text ?? "";
            Message = finding["message"].Text ?? "";
            Observed = finding["observed"].ToNumber();
            List<Json> range = finding["expected"].Items;
            if (range.Count == 2) Expected = (range[0].ToNumber(), range[1].ToNumber());
        }
    }
}
