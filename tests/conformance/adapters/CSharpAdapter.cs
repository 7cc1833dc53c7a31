using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Game;
using Mayfly;
using Suite;

// Runs the lines of the adapter protocol on the C# client.
sealed class CSharpAdapter
{
    [DllImport("mayfly_c")]
    static extern void conformance_reset_network();
    [DllImport("mayfly_c")]
    static extern int conformance_run_network_line(string line);
    [DllImport("mayfly_c")]
    static extern void conformance_flush();

    sealed class GroupAborted : Exception
    {
    }

    interface IComponentLines
    {
        void Print(CSharpAdapter adapter, string name);
        void Change(World world, Entity entity, string[] words);
    }

    sealed class ComponentLines<T> : IComponentLines
        where T : struct, IComponent
    {
        readonly int fieldCount;

        public ComponentLines(int fieldCount)
        {
            this.fieldCount = fieldCount;
        }

        public void Print(CSharpAdapter adapter, string name)
        {
            World world = adapter.World;
            Func<Entity, string> label = adapter.Label;
            foreach (var item in world.RemovedComponents<T>())
                Say("component-removed", label(item.Entity), name, ValueWord(item.Value));
            foreach (var item in world.AddedComponents<T>()) Say("component-added", label(item.Entity), name);
            foreach (var update in world.ReceivedUpdates<T>())
            {
                var numbers = Enumerable.Range(1, fieldCount).Where(number => update.HasChanged(number)).Append(0);
                Say("update", label(update.Entity), name, update.Tick, string.Join(",", numbers),
                    ValueWord(update.Value));
            }
            foreach (var change in world.AuthorityChanges<T>())
                Say("authority", label(change.Entity), name, (int)change.Authority);
            foreach (var item in world.Query<T>())
                Say("value", label(item.Entity), name, (int)world.AuthorityOver<T>(item.Entity), ValueWord(item.Value));
            foreach (var removed in world.RemovedEntities())
            {
                if (world.TryGet(removed.Entity, out T value))
                    Say("last-value", label(removed.Entity), name, ValueWord(value));
            }
        }

        public void Change(World world, Entity entity, string[] words)
        {
            if (words[0] == "write") world.Set(entity, ValueOf<T>(words[3]));
            if (words[0] == "delay") world.DelayHandover<T>(entity);
            if (words[0] == "release") world.ReleaseAuthority<T>(entity);
        }
    }

    static readonly Dictionary<string, IComponentLines> components = new Dictionary<string, IComponentLines> {
        ["mayfly.Position"] = new ComponentLines<Position>(3),
        ["mayfly.Metadata"] = new ComponentLines<Metadata>(2),
        ["mayfly.Parent"] = new ComponentLines<Parent>(7),
        ["game.Health"] = new ComponentLines<Health>(3),
        ["game.Bag"] = new ComponentLines<Bag>(7),
        ["game.Exact"] = new ComponentLines<Exact>(3),
        ["suite.Assorted"] = new ComponentLines<Assorted>(9),
    };
    static readonly StringBuilder output = new StringBuilder();

    readonly Client client;
    readonly Dictionary<Entity, string> labels = new Dictionary<Entity, string>();
    readonly Dictionary<string, Entity> entities = new Dictionary<string, Entity>();
    readonly Dictionary<int, CommandRequest<Amount, Amount>> requests =
        new Dictionary<int, CommandRequest<Amount, Amount>>();
    bool interpolates;
    double inputDistance;
    int inputCount;

    CSharpAdapter(string[] words)
    {
        conformance_reset_network();
        client = new Client(SuiteSchema.Instance, new ClientOptions {
            Url = "tcp://127.0.0.1:1",
            Timeout = TimeOf(words[1]),
            ReconnectFor = TimeOf(words[2]),
            MaxMessageBytes = ulong.Parse(words[3]),
            MaxWorldBytes = ulong.Parse(words[4]),
            Log = (level, text) =>
            {},
        });
    }

    World World => client.World;

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        CSharpAdapter adapter = null;
        for (string line; (line = NextLine()) != null;)
        {
            if (!line.StartsWith("create"))
            {
                adapter.Execute(line);
                continue;
            }
            adapter?.client.Dispose();
            adapter = new CSharpAdapter(line.Split(' '));
        }
        adapter?.client.Dispose();
    }

    static string NextLine()
    {
        conformance_flush();
        Console.WriteLine(output + "ready");
        output.Clear();
        return Console.ReadLine();
    }

    static void Say(params object[] words) => output.Append(string.Join(" ", words)).Append('\n');
    static TimeSpan TimeOf(string word) => TimeSpan.FromMilliseconds(int.Parse(word));
    static string Word(byte[] bytes) => "x" + BitConverter.ToString(bytes).Replace("-", "");
    static string Word(string text) => Word(Encoding.UTF8.GetBytes(text ?? ""));
    static string TextOf(string word) => Encoding.UTF8.GetString(BytesOf(word));

    static byte[] BytesOf(string word)
    {
        return Enumerable.Range(0, word.Length / 2)
            .Select(at => Convert.ToByte(word.Substring(2 * at + 1, 2), 16))
            .ToArray();
    }

    static string ValueWord<T>(T value)
        where T : struct, IMessage
    {
        return Word(Message.Encode(value));
    }

    static T ValueOf<T>(string word)
        where T : struct, IMessage
    {
        return Message.Decode<T>(BytesOf(word));
    }

    string Label(Entity entity)
    {
        if (labels.TryGetValue(entity, out string label)) return label;
        string id = label = World.IdOf(entity).Value.ToString();
        for (int count = 2; entities.ContainsKey(label); ++count) label = id + "." + count;
        entities[label] = entity;
        return labels[entity] = label;
    }

    void Execute(string line)
    {
        if (conformance_run_network_line(line) != 0) return;
        try
        {
            Execute(line.Split(' '));
        }
        catch (MayflyException)
        {
            Say("refused");
        }
    }

    void Execute(string[] words)
    {
        switch (words[0])
        {
            case "connect": client.Connect(null, BytesOf(words[1])); break;
            case "join": client.Join(new RoomRequest { Name = TextOf(words[1]) }); break;
            case "disconnect": client.Disconnect(); break;
            case "begin": BeginFrame(); break;
            case "end": client.EndFrame(); break;
            case "interpolate": Interpolate(double.Parse(words[1])); break;
            case "predict": Predict(double.Parse(words[1])); break;
            case "write":
            case "delay":
            case "release": components[words[2]].Change(World, entities[words[1]], words); break;
            case "emit": Emit(entities[words[1]], words); break;
            case "group": RunGroup(); break;
            case "check": Check(words[1]); break;
            case "locate": Locate(words[1]); break;
            case "request": Request(words); break;
            case "respond": requests[int.Parse(words[1])].Respond(ValueOf<Amount>(words[3])); break;
            case "fail": requests[int.Parse(words[1])].Fail(TextOf(words[2])); break;
            default: throw new ArgumentException("unknown line: " + words[0]);
        }
    }

    void Check(string label)
    {
        Entity entity = entities[label];
        Say("handle", label, World.IsAlive(entity) ? "alive" : World.Exists(entity) ? "removed" : "stale");
    }

    void Locate(string label)
    {
        bool isKnown = World.TryGetPose(entities[label], out Position at, out Quat _);
        Say("pose", label, isKnown ? $"{at.X:R} {at.Y:R} {at.Z:R}" : "");
    }

    void Emit(Entity entity, string[] words)
    {
        string[] audience =
            words[4] == "all" ? null : words[4].Split(':', ',').Skip(1).Where(name => name != "").ToArray();
        if (words[2] == "game.Damaged") World.Emit(entity, ValueOf<Damaged>(words[5]), audience, words[3] == "echo");
        if (words[2] == "suite.Sparked") World.Emit(entity, ValueOf<Sparked>(words[5]), audience, words[3] == "echo");
    }

    void Request(string[] words)
    {
        var options = new RequestOptions { Timeout = TimeOf(words[3]) };
        var target = new EntityId { Value = ulong.Parse(words[1]) };
        if (words[2] == "game.Commands.Ping") World.Send(Commands.Ping, ValueOf<Amount>(words[4]), options);
        if (words[2] == "game.Commands.Heal") World.Send(Commands.Heal, target, ValueOf<Amount>(words[4]), options);
    }

    void RunGroup()
    {
        try
        {
            World.Atomically(ExecuteUntilCommit);
        }
        catch (GroupAborted)
        {
        }
    }

    void ExecuteUntilCommit()
    {
        for (string line; (line = NextLine()) != "commit"; Execute(line))
        {
            if (line == "abort") throw new GroupAborted();
        }
    }

    void Interpolate(double teleportDistance)
    {
        client.Interpolate<Position>(new InterpolationOptions { TeleportDistance = teleportDistance });
        client.DelayEvents<Damaged>();
        interpolates = true;
    }

    void Predict(double distance)
    {
        inputDistance = distance;
        client.Predict<Nudge, Position>(
            NextInput, (InputStep step, Nudge input, ref Position at) => at.X += input.Distance);
    }

    Nudge NextInput(Entity entity)
    {
        ++inputCount;
        return new Nudge { Distance = inputDistance };
    }

    void BeginFrame()
    {
        PrintConnection(client.BeginFrame());
        foreach (var removed in World.RemovedEntities())
            Say("entity-removed", Label(removed.Entity), (int)removed.Reason);
        foreach (var added in World.AddedEntities()) Say("entity-added", Label(added.Entity));
        foreach (var component in components) component.Value.Print(this, component.Key);
        foreach (var item in World.ReceivedEvents<Damaged>())
            Say("event", Label(item.Entity), "game.Damaged", item.Tick, ValueWord(item.Value));
        foreach (var item in World.ReceivedEvents<Sparked>())
            Say("event", Label(item.Entity), "suite.Sparked", item.Tick, ValueWord(item.Value));
        foreach (var request in World.ReceivedRequests(Commands.Heal))
        {
            requests[request.Value.Value] = request;
            Say("requested", Label(request.Entity), "game.Commands.Heal", Word(request.Caller.Name),
                ValueWord(request.Value));
        }
        PrintResponses(Commands.Heal, "game.Commands.Heal");
        PrintResponses(Commands.Ping, "game.Commands.Ping");
        if (inputDistance != 0) PrintPrediction();
        if (interpolates) PrintScreen();
    }

    void PrintConnection(Frame frame)
    {
        Say("state", (int)client.State);
        if (frame.Connected) Say("connected");
        if (frame.Synchronized) Say("synchronized");
        if (frame.Disconnected) Say("disconnected", (int)frame.DisconnectReason, Word(frame.DisconnectMessage));
        if (client.State < ClientState.Connected) return;
        Say("identity", Word(client.Identity.Name), string.Join(" ", client.Identity.Attributes.Select(Word)));
        if (client.Room != null) Say("room", Word(client.Room.Name));
    }

    void PrintResponses(Command<Amount, Amount> command, string name)
    {
        foreach (var item in World.ReceivedResponses(command))
            Say("response", name, (int)item.Status, ValueWord(item.Request), ValueWord(item.Response),
                Word(item.Message));
    }

    void PrintPrediction()
    {
        foreach (var item in World.Query<Position>(ComponentView.Predicted))
            Say("predicted", Label(item.Entity), inputCount, $"{item.Value.X:R}");
        foreach (var missed in World.MissedInputs<Nudge>()) Say("missed", Label(missed.Entity), (int)missed.Fate);
    }

    void PrintScreen()
    {
        Say("view", $"{client.Clock.ViewTick:R}");
        foreach (var item in World.Query<Position>(ComponentView.Interpolated))
            Say("drawn", Label(item.Entity), $"{item.Value.X:R} {item.Value.Y:R} {item.Value.Z:R}");
        foreach (var due in World.DueEvents<Damaged>()) Say("due", Label(due.Entity), due.Value.Amount);
    }
}
