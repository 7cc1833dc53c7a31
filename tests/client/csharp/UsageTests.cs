using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Game;
using Mayfly;

class UsageTests : Stage
{
    public UsageTests() : base("game", GameSchema.Instance) {}

    public void AListThatIsKeptPastItsFrameThrows()
    {
        Spawn(Part(new Health()));
        var all = Worker.World.Query<Health>();
        Tick();
        Expect.Throws<InvalidOperationException>(() => all.ToList(), "past its frame");
        all = Worker.World.Query<Health>();
        Client worker = Worker;
        Remove(worker);
        worker.Dispose();
        Expect.Throws<InvalidOperationException>(() => all.ToList(), "past its frame");
        Expect.Throws<ObjectDisposedException>(() => worker.BeginFrame());
    }

    public void ATemplateMakesAnEntityWithItsComponents()
    {
        EntityTemplate template = new EntityTemplate().With(new Health { Current = 3 }).With(new Position { X = 2 });
        var request = new CreateEntityRequest { Entity = template };
        EntityId id = Await(Worker.World.Request(WorldCommands.CreateEntity, request)).Response;
        Entity entity = Worker.World.EntityWith(id);
        Expect.Equal($"{id} {Worker.World.Get<Health>(entity).Current} {Worker.World.Get<Position>(entity).X}",
            id.Value + " 3 2");
    }

    public void AFrameThatWasLeftOpenIsEndedByTheNext()
    {
        Client ann = Join("ann");
        ulong number = ann.BeginFrame().Number;
        Tick(1, ann, frame => Expect.Equal(frame.Number, number + 1));
    }

    public void AClientCanBeDisposedOfAfterAnAwait()
    {
        Client ann = Join("ann");
        Action leave = () =>
        {
            Expect.Fails(() => ann.BeginFrame(), ErrorCode.Usage, "inside BeginFrame()");
            ann.Dispose();
        };
        ann.World.Request(Commands.Ping, new Amount()).OnCompleted(leave);
        int responses = 0;
        for (int tries = 0; tries < 10 && !ann.IsDisposed; ++tries)
            Tick(1, ann, frame => responses += ann.World.ReceivedResponses(Commands.Ping).Count);
        Expect.Equal(responses, 1);
        Expect.Throws<ObjectDisposedException>(() => ann.BeginFrame());
        Remove(ann);
    }

    public void AClientCanBeDisposedOfInAFrame()
    {
        Client ann = Join("ann");
        Tick(1, ann, frame => ann.Dispose());
        Expect.That(ann.IsDisposed && !ann.IsInFrame, "the frame has ended");
        Remove(ann);
    }

    public void MistakesThrowWithTheCause()
    {
        Client ann = Join("ann");
        EntityId id = Spawn(Part(new Health()));
        Expect.Fails(() => ann.World.Get<Bag>(ann.World.EntityWith(id)), ErrorCode.NotFound, "game.Bag");
        Expect.Fails(() => ann.World.Get<Health>(Worker.World.EntityWith(id)), ErrorCode.BadHandle, "another client's");
        Expect.Fails(() => ann.World.Query<Health>(ComponentView.Interpolated), ErrorCode.Usage, "not interpolated");
        Expect.Fails(() => ann.World.Query<Race.Pad>(), ErrorCode.NotFound, "race.Pad");
        Expect.Fails(() => ann.EndFrame(), ErrorCode.Usage);
        Expect.Fails(() => Add("bob").Connect("ftp://nowhere"), ErrorCode.InvalidArgument, "ftp");
        Expect.Throws<ArgumentException>(() => ann.SetToken("cut\0short"), "U+0000");
        Expect.Fails(() => Add("cy", new ClientOptions { Timeout = TimeSpan.Zero }), ErrorCode.Usage, "timeout");
    }

    public void TheLogComesInAFrame()
    {
        var lines = new List<string>();
        Client ann = Join("ann", new ClientOptions { Log = (level, text) => lines.Add(level + " " + text) });
        var readable = new Dictionary<uint, ComponentAccess> { [4] = new ComponentAccess { Read = new Rule() } };
        EntityId id = Spawn(Part(new Interest()), Part(new Access { Components = readable }));
        Give<Interest>(id, "ann");
        var query = new InterestQuery { Constraint = { Sphere = new Sphere { Radius = -1 } } };
        ann.World.Set(ann.World.EntityWith(id), new Interest { Queries = new[] { query } });
        Tick(2);
        Expect.That(lines.Single().StartsWith("Error a write was undone"), lines[0]);
    }

    // IL2CPP compiles ahead of time, and cannot be called back through a delegate that has a target.
    public void TheLibraryUsesNoReflectionAndNoCallbacks()
    {
        Assembly library = typeof(Client).Assembly;
        var imports = library.GetTypes()
                          .SelectMany(type => type.GetMethods((BindingFlags)(-1)))
                          .Where(method => (method.Attributes & MethodAttributes.PinvokeImpl) != 0)
                          .ToList();
        Expect.That(imports.Count > 50, "it has imports");
        foreach (ParameterInfo parameter in imports.SelectMany(method => method.GetParameters()))
            Expect.That(parameter.ParameterType.IsPointer || parameter.ParameterType.IsValueType,
                parameter.Member + " is blittable");
        for (int row = 1; row < 1000; ++row)
        {
            Type used;
            try
            {
                used = library.ManifestModule.ResolveType(0x01000000 + row);
            }
            catch (ArgumentException)
            {
                Expect.That(row > 20, "its references were read");
                break;
            }
            bool reflects = used.Namespace.StartsWith("System.Reflection") && !used.Name.EndsWith("Attribute");
            Expect.That(!reflects && used.Name != "Activator" && !used.Namespace.StartsWith("System.Linq"),
                used + " is not used");
        }
    }
}
