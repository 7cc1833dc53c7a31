using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Game;
using Mayfly;

class NewsTests : Stage
{
    public NewsTests() : base("game", GameSchema.Instance) {}

    public void AnEntitysLifeIsToldInOrder()
    {
        Client ann = Join("ann");
        World world = ann.World, workers = Worker.World;
        var story = new List<string>();
        Action<Frame> note = frame =>
        {
            story.AddRange(world.AddedEntities().Select(added => "entity"));
            foreach (var added in world.AddedComponents<Health>()) story.Add("added " + added.Value.Current);
            foreach (var update in world.ReceivedUpdates<Health>())
                story.Add(
                    $"update {update.Value.Current} {update.HasChanged(Health.FieldNumbers.Current)} {update.HasChanged(Health.FieldNumbers.Maximum)}");
            foreach (var hit in world.ReceivedEvents<Damaged>())
                story.Add($"hit {hit.Value.Amount} {hit.Tick == ann.ServerTick}");
            foreach (var removed in world.RemovedComponents<Health>()) story.Add("last " + removed.Value.Current);
            foreach (var removed in world.RemovedEntities())
                story.Add(
                    $"{removed.Reason} {world.IsAlive(removed.Entity)} {world.Get<Health>(removed.Entity).Maximum}");
        };
        var spawn = StartSpawn(Part(new Health { Current = 5, Maximum = 9 }));
        Tick(4, ann, note);
        EntityId id = spawn.GetResult().Response;
        Entity seen = world.EntityWith(id);
        Give<Health>(id, "sim");
        workers.Set(workers.EntityWith(id), new Health { Current = 2, Maximum = 9 });
        workers.Emit(workers.EntityWith(id), new Damaged { Amount = 3 });
        Tick(3, ann, note);
        workers.Send(WorldCommands.DeleteEntity, id);
        Tick(3, ann, note);
        Expect.Items(story, "entity", "added 5", "update 2 True False", "hit 3 True", "last 2", "Deleted False 9");
        Expect.That(
            !world.Exists(seen) && !world.Has<Health>(seen) && world.IdOf(seen).Value == 0, "its handle is stale");
    }

    public void AComponentWithListsIsReadAsItChanges()
    {
        Client ann = Join("ann"), bob = Join("bob");
        EntityId id = Spawn(Part(new Bag { Label = "Аврора 🌅", Slots = new[] { 1, -2 } }));
        Give<Bag>(id, "ann");
        Entity mine = ann.World.Query<Bag>(ComponentView.Owned).Single().Entity, seen = bob.World.EntityWith(id);
        Bag bag = ann.World.Get<Bag>(mine);
        Expect.Equal(bob.World.Get<Bag>(seen), bag);
        bag.Items = new Dictionary<string, int> { ["gem"] = 1, ["axe"] = 0 };
        bag.Open = true;
        ann.World.Set(mine, bag);
        var updates = new List<Update<Bag>>();
        Tick(3, bob, frame => updates.AddRange(bob.World.ReceivedUpdates<Bag>()));
        Expect.Equal(bob.World.Get<Bag>(seen), bag);
        Expect.Equal(updates.Single().Value, new Bag { Open = true, Items = bag.Items });
        Expect.That(updates[0].HasChanged(Bag.FieldNumbers.Items) && !updates[0].HasChanged(Bag.FieldNumbers.Label),
            "it says which");
    }

    public void AnotherVersionOfTheSchemaLeavesWhatItLacksAlone()
    {
        Client ann = Join("ann", null, NextGame.NextGameSchema.Instance);
        EntityId id = Spawn(Part(new Health { Current = 5, Maximum = 9 }));
        Give<Health>(id, "ann");
        ann.World.Set(ann.World.EntityWith(id), new NextGame.Vitality { Points = 6, Status = "known only here" });
        Tick(3);
        Expect.Equal(Worker.World.Query<Health>()[0].Value, new Health { Current = 6, Maximum = 9 });
        Expect.Fails(() => ann.World.Query<Health>(), ErrorCode.NotFound, "game.Health");
    }

    public void AChildHasAPoseThroughItsParent()
    {
        EntityId ship = Spawn(Part(new Position { X = 10 }));
        EntityId mast = Spawn(Part(new Parent { Entity = ship, Offset = { Y = 2 }, OwnLifetime = true }));
        World world = Worker.World;
        Expect.Equal(world.Get<Parent>(world.EntityWith(mast)),
            new Parent { Entity = ship, Offset = { Y = 2 }, OwnLifetime = true });
        Expect.That(world.TryGetPose(world.EntityWith(mast), out Position at, out Quat rotation), "it has a pose");
        Expect.That(at == new Position { X = 10, Y = 2 } && rotation.W == 1, "it is on the ship");
    }

    public void ACutLinkResumes()
    {
        Client ann = Join("ann red");
        stage_cut_newest_client();
        var states = new HashSet<ClientState>();
        Tick(100, ann, frame => states.Add(ann.State));
        Expect.Items(states.OrderBy(state => state), ClientState.Connected, ClientState.Reconnecting);
        Expect.That(ann.Identity.Name == "ann" && ann.Identity.Attributes.Contains("red") && ann.Room == null,
            "it is the same");
    }

    public void ACaptureReplaysAndSeeks()
    {
        string file = Path.Combine(Path.GetTempPath(), Guid.NewGuid() + " запись.mayfly");
        Client ann = Join("ann");
        EntityId id = Spawn(Part(new Health()));
        Give<Health>(id, "ann");
        ann.Capture.Start(file);
        int count = 0;
        Tick(50, ann,
            frame =>
            {
                ann.World.Set(ann.World.EntityWith(id), new Health { Current = ++count });
                if (count == 20) ann.Capture.Mark("twenty");
            });
        ann.Capture.Stop();
        using (var viewer = new Client(GameSchema.Instance))
        {
            viewer.Connect("replay://" + file);
            File.Delete(file);
            Func<double, int> healthAfter = seconds =>
            {
                for (viewer.Replay.Advance(seconds); viewer.Replay.IsFrameDue; viewer.EndFrame()) viewer.BeginFrame();
                return viewer.World.Query<Health>()[0].Value.Current;
            };
            viewer.Replay.PauseAtEnd();
            viewer.Replay.SeekTick(viewer.Replay.Marks().Single(mark => mark.Text == "twenty").Tick);
            Expect.Equal(healthAfter(0), 20);
            viewer.Replay.Speed = 2;
            Expect.Equal(healthAfter(0.099), 30);
            Expect.Equal(healthAfter(5), 50);
            Expect.That(viewer.Replay.IsPaused && viewer.Replay.Time == viewer.Replay.Duration, "it is at the end");
        }
    }
}
