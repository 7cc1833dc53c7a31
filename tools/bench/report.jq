# Turns the lines that scripts/bench collects into tables of medians.
def median: sort | .[length / 2 | floor];
def show: if type == "number" then . * 100 | round / 100 | tostring elif . == null then "-" else . end;
def pad($width): . + " " * ([$width - length, 1] | max);
def line: (.[0] | pad(38)) + (.[1:] | map(show | pad(12)) | join("")) | sub(" +$"; "");
def ratio($a; $b): if $a and $b then ($a / $b | show) + "x" else null end;
# Rows whose first figure was not measured are left out, and so is a table with no rows.
def table($head; rows): [rows | select(.[1])] | select(length > 0) | "", ($head, .[] | line);

(group_by(.run) | map(. as $runs | {key: .[0].run, value: (.[0] | with_entries(.key as $key | .value = ($runs | map(.[$key]) | median)))})
  | from_entries) as $of
| def versus($title; $scenario; $key):
    [$of[($scenario | ., . + " --exact", "Colyseus " + . + " --quantised", "Colyseus " + .)][$key]] as [$cm, $exact, $peer_cm, $peer]
    | [$title, $cm, $exact, $peer_cm, $peer, ratio($peer_cm; $cm), ratio($peer; $exact)];
  def change($title; $before; $after): [$title, $after, $before, ratio($after; $before)];

table(["Against Colyseus", "1 cm", "exact", "its 1.5 cm", "its exact", "rounded", "exact"];
  (("broadcast", "interest", "sparse") | versus(. + ": server ms a tick"; .; "serverCpuMsPerTick")),
  (("broadcast", "interest", "sparse") | versus(. + ": bytes an update"; .; "bytesPerEntityUpdate")),
  versus("broadcast: client ns an update"; "broadcast"; "decodeNsPerEntityUpdate"),
  versus("sparse: ms to join"; "sparse"; "joinMs")),

table(["500 rooms", "Mayfly", "Colyseus", "ratio"];
  (["server ms a tick", "serverCpuMsPerTick"], ["ticks a second", "achievedHz"], ["MiB", "serverRssMiB"], ["joins a second", "joinsPerSecond"],
   ["KiB for an empty room", "emptyRoomKiB"], ["ms a second with all empty", "emptyRoomsCpuMsPerSecond"],
   ["ms a second with one empty room", "oneEmptyRoomCpuMsPerSecond"]) as [$title, $key]
  | change($title; $of["Colyseus rooms"][$key]; $of.rooms[$key])),

table(["Against the floor", "Mayfly", "floor", "ratio"];
  ("broadcast", "interest", "sparse", "rooms") | change(. + ": server ms a tick"; $of["floor " + .].cpu_ms_per_tick; $of[.].serverCpuMsPerTick)),

table(["Against the client's floor", "Mayfly", "floor", "ratio"];
  change("broadcast: ns an update"; $of["client floor broadcast"].ns_per_update; $of.broadcast.decodeNsPerEntityUpdate),
  change("churn: ns an update"; $of["client floor churn"].ns_per_update; $of.churn.nsPerUpdate),
  change("sparse: CPU ms to join"; $of["client floor join"].join_ms; $of.sparse.joinClientCpuMs)),

table(["Against EnTT with an arena", "Mayfly", "EnTT", "ratio"];
  ($of.EnTT.span_ns_per_update as $peer | $of.churn.nsPerUpdate | ["churn: ns an update", ., $peer, ratio($peer; .)]),
  ["churn: allocations a frame", $of.churn.allocsPerFrame, $of.EnTT.span_allocs_per_frame]),

table(["Against itself", "this", "that", "ratio"];
  change("ms a tick: owner-only data, or none"; $of.broadcast.serverCpuMsPerTick; $of["broadcast --owner-only"].serverCpuMsPerTick),
  change("ms a tick: capturing, or not"; $of["interest, no --capture"].serverCpuMsPerTick; $of["interest --capture"].serverCpuMsPerTick),
  ($of.seek | change("ms a seek: an hour, or a minute"; .minuteSeekMs; .hourSeekMs),
    change("MiB to replay: an hour, or a minute"; .minuteReplayRssMiB; .hourReplayRssMiB)),
  change("tick thread ms: with a store, or not"; $of["sparse, no --store"].tickThreadMsPerTick; $of["sparse --store"].tickThreadMsPerTick),
  ($of["start-up"] | change("us an entity at start: 1M, or 100k"; .tenthUsPerEntity; .wholeUsPerEntity),
    change("us an entity at start: 100k, or 10k"; .hundredthUsPerEntity; .tenthUsPerEntity)),
  ($of.decay | change("us a frame: last tenth, or second"; .firstWarmTenthUsPerFrame; .lastTenthUsPerFrame),
    change("MiB: after nine tenths, or one"; .warmRssMiB; .lateRssMiB)),
  ($of.collision | change("us a body: 10,000, or 1,000"; .usPerBodyOf1000; .usPerBodyOf10000),
    change("us a body: 1,000, or 100"; .usPerBodyOf100; .usPerBodyOf1000),
    change("us a spark: 10,000, or 1,000"; .usPerSparkOf1000; .usPerSparkOf10000)),
  ($of.children | change("us a tick: 10,000 children, or none"; .withoutUsPerTick; .withUsPerTick)),
  ($of.types | change("us a frame: 500 types, or 5"; .fiveTypesUsPerFrame; .fiveHundredTypesUsPerFrame)),
  change("ms a tick: quic, or tls"; $of["interest --transport tls"].serverCpuMsPerTick; $of["interest --transport quic"].serverCpuMsPerTick),
  change("ms a tick: wss, or tls"; $of["broadcast --transport tls"].serverCpuMsPerTick; $of["broadcast --transport wss"].serverCpuMsPerTick),
  ($of.age | change("p99 age in ms: quic, or tcp"; .tcpAgeMsP99; .quicAgeMsP99)),
  change("ms a tick: scale 10, or 1"; $of.interest.serverCpuMsPerTick; $of["interest --scale 10"].serverCpuMsPerTick),
  ($of["interest --scale 10 --threads 2"] | change("ms a tick at scale 10: serial, or all"; .serverCpuMsPerTick; .serialMsPerTick)),
  change("MiB: scale 10, or 1"; $of.interest.serverRssMiB; $of["interest --scale 10"].serverRssMiB)),

table(["Client ns an update", "C++", "C", "C#", "C/C++", "C#/C++"];
  $of[] | [.run, .cppNs, .cNs, .csharpNs, .cRatio, .csharpRatio]),

table(["TypeScript, ns an update", "paced", "Colyseus", "ratio", "replayed", "Colyseus", "ratio"];
  $of[] | [.run, .pacedMayflyNs, .pacedColyseusNs, .pacedRatio, .replayedMayflyNs, .replayedColyseusNs, .replayedRatio]),

table(["The inspector, in ms", "a minute", "an hour", "100,000", "hour/minute"];
  $of.inspector as $run | ("open", "step", "seek", "search", "zoom", "history") as $work
  | [$work, $run[("minute", "hour", "large") + "_" + $work]] | . + [ratio(.[2]; .[1])]),

table(["1,000 clients join at once", "joined", "last, ms", "tick ms max", "its thread", "server ms"];
  $of[] | select(.lastJoinMs) | [.run, .joined, .lastJoinMs, .frameCpuMsMax, .tickThreadCpuMs, .serverCpuMs]),

table(["A shared world", "busiest ms", "against 1", "copies", "bytes/tick", "handovers", "p99 ticks", "NATS ms", "PG ms"];
  $of[] | [.run, .busiestCpuMsPerTick,
    ratio(.busiestCpuMsPerTick; $of[.run | sub("servers [0-9]+( --scattered)?"; "servers 1")].busiestCpuMsPerTick), .copiesPerServer,
    .borderBytesPerTick, .handoversPerTick, .handoverTicksP99, .natsCpuMsPerTick, .postgresCpuMsPerTick]),

table(["The server", "CPU ms", "ns/update", "bytes/upd.", "MiB", "tick p50", "tick p99", "latency p99"];
  $of[] | select(.tickMsP50)
  | [.run, .serverCpuMsPerTick, .serverCpuNsPerUpdate, .bytesPerEntityUpdate, .serverRssMiB, .tickMsP50, .tickMsP99, .latencyMsP99])
