using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using Glitchwatch;

var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
(culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NumberGroupSeparator) = (",", ".");
(culture.NumberFormat.NegativeSign, culture.NumberFormat.PositiveInfinitySymbol) = ("\u2212", "\u221e");
CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = culture;

var snakeCase = new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };
snakeCase.IncludeFields = true;
var anomalies = new ConcurrentQueue<object>();
var errors = new ConcurrentQueue<object>();
var reused = new GameEvent();
Session session = null;
Thread mainThread = Thread.CurrentThread;

while (Console.ReadLine() is string line)
{
    JsonNode command = JsonNode.Parse(line);
    object result = null;
    switch ((string)command["do"])
    {
        case "open": session = Open(command); break;
        case "track": result = command["events"].AsArray().Count(fields => session.Track(Fill(fields))); break;
        case "resync_all": session.ResyncAll(); break;
        case "flush": result = session.Flush(Seconds(command["timeout"]).Value); break;
        case "close": result = session.Close(ToOutcome((string)command["outcome"])); break;
        case "time": result = TimeCalls((int)command["first"], (int)command["calls"]); break;
    }
    while (GameLoop.Posted.TryDequeue(out Action callback)) callback();
    var answer = new { result, stats = session.Stats, anomalies = Drain(anomalies), errors = Drain(errors) };
    Console.WriteLine(JsonSerializer.Serialize(answer, snakeCase));
}

Session Open(JsonNode command)
{
    if (command["game_loop"] != null) SynchronizationContext.SetSynchronizationContext(new GameLoop());
    var options = new SessionOptions
    {
        Build = (string)command["build"],
        Profile = (string)command["profile"],
        MetaJson = command["meta"]?.ToJsonString(),
        OnAnomaly = anomaly => anomalies.Enqueue(Describe(anomaly)),
        OnError = errors.Enqueue,
    };
    options.ApiKey = (string)command["api_key"] ?? options.ApiKey;
    options.BatchSize = (int?)command["batch_size"] ?? options.BatchSize;
    options.QueueSize = (int?)command["queue_size"] ?? options.QueueSize;
    options.FlushInterval = Seconds(command["flush_interval"]) ?? options.FlushInterval;
    options.RequestTimeout = Seconds(command["request_timeout"]) ?? options.RequestTimeout;
    options.CloseTimeout = Seconds(command["close_timeout"]) ?? options.CloseTimeout;
    return new Session((string)command["url"], (string)command["game"], (string)command["session"], options);
}

GameEvent Fill(JsonNode fields)
{
    reused.Clear();
    if (fields["tick"] is JsonNode tick) reused.Tick = ToNumber(tick);
    (reused.Entity, reused.Type) = ((string)fields["entity"], (string)fields["type"]);
    reused.Cause = (string)fields["cause"];
    reused.Resync = fields["resync"] is JsonValue resync && (bool)resync;
    reused.Despawn = (bool?)fields["despawn"] ?? false;
    reused.ContextJson = fields["context"]?.ToJsonString();
    var resynced = (fields["resync"] as JsonArray)?.GetValues<string>() ?? [];
    foreach (var (name, value) in fields["values"]?.AsObject() ?? new())
        reused.Value(name, ToNumber(value), resynced.Contains(name));
    foreach (var (name, value) in fields["changes"]?.AsObject() ?? new()) reused.Change(name, ToNumber(value));
    return reused;
}

object TimeCalls(int first, int calls)
{
    long allocated = GC.GetAllocatedBytesForCurrentThread(), started = Stopwatch.GetTimestamp();
    for (int tick = first; tick < first + calls; tick++)
    {
        reused.Clear();
        (reused.Entity, reused.Tick) = ("p1", tick);
        session.Track(reused.Value("gold", tick).Value("hp", 100).Value("x", tick * 0.5).Value("y", 2.5));
    }
    double track = Stopwatch.GetElapsedTime(started).TotalNanoseconds;
    allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
    started = Stopwatch.GetTimestamp();
    for (int tick = first; tick < first + calls; tick++)
        JsonSerializer.Serialize(
            new { tick, entity = "p1", values = new { gold = tick, hp = 100, x = tick * 0.5, y = 2.5 } });
    return new { track, peer = Stopwatch.GetElapsedTime(started).TotalNanoseconds, allocated };
}

static Number ToNumber(JsonNode node)
{
    JsonValue value = node.AsValue();
    if (value.TryGetValue(out string word)) return double.Parse(word, CultureInfo.InvariantCulture);
    if (value.TryGetValue(out bool flag)) return flag;
    if (value.TryGetValue(out long signed)) return signed;
    if (value.TryGetValue(out ulong unsigned)) return unsigned;
    return (double)value;
}

static JsonNode ToNode(Number? number) =>
    number is not Number value ? null
    : double.IsFinite(value.ToDouble()) ? JsonNode.Parse(value.ToString()) : value.ToString();

object Describe(Anomaly anomaly) => new
{
    anomaly.Seq,
    anomaly.Score,
    OnMainThread = Thread.CurrentThread == mainThread,
    Tick = ToNode(anomaly.Event.Tick),
    Findings = anomaly.Findings.Select(finding => new
    {
        finding.Variable,
        finding.Kind,
        finding.Detector,
        finding.Message,
        Observed = ToNode(finding.Observed),
        Expected = finding.Expected is var (low, high) ? new[] { ToNode(low), ToNode(high) } : null,
    }),
};

static Outcome ToOutcome(string name) => name == null ? Outcome.LeaveOpen : Enum.Parse<Outcome>(name, true);

static TimeSpan? Seconds(JsonNode node) => node == null ? null : TimeSpan.FromSeconds((double)node);

static List<object> Drain(ConcurrentQueue<object> queue)
{
    var items = new List<object>();
    while (queue.TryDequeue(out object item)) items.Add(item);
    return items;
}

/// <summary>Like the contexts of Unity and Godot, it runs what is posted on the main thread, between frames.</summary>
class GameLoop : SynchronizationContext
{
    public static readonly ConcurrentQueue<Action> Posted = new();

    public override void Post(SendOrPostCallback callback, object state) => Posted.Enqueue(() => callback(state));
}
