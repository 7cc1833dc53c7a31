using System;
using System.Collections.Generic;
using Mayfly;
using Race;

class GarbageTests : Stage
{
    static readonly string[] Audience = { "identity:ann" };

    public GarbageTests() : base("race", RaceSchema.Instance) {}

    static void Run(InputStep step, Press input, ref Position position, ref Gun gun) => position.X
        += input.Run * step.Dt;

    // Both clients read, write, predict, emit and send requests, and one component has a string and a map.
    public void AWarmFrameAllocatesNothing()
    {
        Client ann = Join("ann"), worker = Worker;
        ann.Interpolate<Position>();
        ann.Interpolate<Pose>();
        ann.DelayEvents<Burst>();
        ann.Predict<Press, Position, Gun>(entity => new Press { Run = 1, ShootAt = new Point { X = 1 } }, Run);
        Give<Pad>(Spawn(Part(new Position()), Part(new Pad()), Part(new Gun())), "ann");
        var gear = new Dictionary<string, int> { ["axe"] = 1 };
        EntityId id = Spawn(Part(new Pose { Gait = "walking", Gear = gear, Lean = 1 }), Part(new Shell()));
        Give<Pose>(id, "sim");
        Give<Shell>(id, "sim");
        Await(worker.World.Request(WorldCommands.ReserveIds, new ReserveIdsRequest { Count = 1 }));

        long before = 0;
        int updates = 0, events = 0, due = 0, responses = 0, letters = 0;
        for (int frame = 0; frame < 300; ++frame)
        {
            if (frame == 100)
            {
                updates = events = responses = letters = 0;
                before = GC.GetAllocatedBytesForCurrentThread();
            }
            stage_tick();
            worker.BeginFrame();
            foreach (var owned in worker.World.Query<Pose>(ComponentView.Owned))
            {
                owned.Deconstruct(out Entity entity, out Pose next);
                next.Place.X += 1;
                worker.World.Set(entity, next);
                worker.World.Emit(entity, new Burst { Size = frame }, Audience);
            }
            worker.World.Send(WorldCommands.ReserveIds, new ReserveIdsRequest { Count = 1 });
            foreach (var response in worker.World.ReceivedResponses(WorldCommands.ReserveIds))
                responses += response.Ok ? 1 : 0;
            worker.EndFrame();

            ann.BeginFrame();
            foreach (var update in ann.World.ReceivedUpdates<Pose>())
                updates += update.HasChanged(Pose.FieldNumbers.Place) ? 1 : 0;
            foreach (var burst in ann.World.ReceivedEvents<Burst>()) events += burst.Value.Size > 0 ? 1 : 0;
            foreach (var burst in ann.World.DueEvents<Burst>())
                due += burst.Value.Size >= 150 && burst.Value.Size < 250 ? 1 : 0;
            foreach (var shown in ann.World.Query<Pose>(ComponentView.Interpolated))
            {
                letters += ann.World.Get<Pose>(shown.Entity).Gait.Length;
                foreach (var item in shown.Value.Gear) letters += item.Key.Length;
            }
            if (ann.Clock.Corrections + ann.ServerTick == 0 || ann.State != ClientState.Connected) break;
            ann.EndFrame();
        }
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect.Items(new[] { updates, events, due, responses, letters }, 200, 200, 100, 200, 2000);
        Expect.Equal(allocated, 0);
        before = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(new byte[100]);
        Expect.That(GC.GetAllocatedBytesForCurrentThread() > before, "this runtime counts allocations");
    }
}
