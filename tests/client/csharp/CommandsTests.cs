using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Game;
using Mayfly;

class CommandsTests : Stage
{
    // Like an engine's, it would run a continuation later, outside the frame.
    class DeferringContext : SynchronizationContext
    {
        public override void Post(SendOrPostCallback callback, object state) => throw new Exception(
            "a continuation was posted");
    }

    readonly Client ann;

    public CommandsTests() : base("game", GameSchema.Instance)
    {
        ann = Join("ann");
    }

    async Task<string> PingTwice()
    {
        int thread = Thread.CurrentThread.ManagedThreadId;
        var first = await ann.World.Request(Commands.Ping, new Amount { Value = 4 });
        Expect.That(
            ann.IsInFrame && Thread.CurrentThread.ManagedThreadId == thread, "it resumes in a frame, on this thread");
        Expect.Equal(ann.World.ReceivedResponses(Commands.Ping).Single().Id, first.Id);
        var second = await ann.World.Request(Commands.Ping, new Amount { Value = -first.Response.Value });
        return $"{first.Status} {first.Request.Value} {second.Status} {second.Request.Value} {second.Message}";
    }

    public void AnAwaitResumesInsideAFrameOnTheGamesThread()
    {
        SynchronizationContext.SetSynchronizationContext(new DeferringContext());
        Task<string> task = PingTwice();
        Tick(6);
        SynchronizationContext.SetSynchronizationContext(null);
        Expect.That(task.IsCompleted, "it has finished");
        Expect.Equal(task.Result, "Success 4 ApplicationError -8 négatif");
    }

    public void Rule23_EveryAwaitEnds()
    {
        EntityId id = Spawn(Part(new Health()));
        var soon = new RequestOptions { Timeout = TimeSpan.FromSeconds(0.1), From = ann.World.EntityWith(id) };
        var late = Await(ann.World.Request(Commands.Heal, id, new Amount(), soon));
        Expect.That(late.Status == CommandStatus.Timeout && late.From == soon.From, "it times out");

        var cutOff = ann.World.Request(Commands.Heal, ann.World.EntityWith(id), new Amount());
        Expect.Throws<InvalidOperationException>(() => cutOff.GetResult(), "await");
        ann.Disconnect();
        Expect.Equal(Await(cutOff).Status, CommandStatus.Disconnected);

        var abandoned = ann.World.Request(Commands.Ping, new Amount { Value = 3 }).AsTask();
        Remove(ann);
        Expect.That(
            abandoned.IsCompleted && abandoned.Result.Status == CommandStatus.Disconnected, "disposing ends it");
        Expect.Equal(abandoned.Result.Request.Value, 3);
    }

    public void ARequestToAnEntityThatIsGoneIsAnswered()
    {
        EntityId id = Spawn(Part(new Health()));
        Entity gone = ann.World.EntityWith(id);
        Await(Worker.World.Request(WorldCommands.DeleteEntity, id));
        Tick(3);
        Expect.Equal(Await(ann.World.Request(Commands.Heal, gone, new Amount())).Status, CommandStatus.NotFound);
    }

    public void ARequestIsKeptAndAnsweredLater()
    {
        EntityId id = Spawn(Part(new Health()));
        Give<Health>(id, "ann");
        var first = Worker.World.Request(Commands.Heal, id, new Amount { Value = 1 });
        var second = Worker.World.Request(Commands.Heal, id, new Amount { Value = 2 });
        var kept = new List<CommandRequest<Amount, Amount>>();
        Tick(3, ann,
            frame =>
            {
                foreach (var request in ann.World.ReceivedRequests(Commands.Heal))
                {
                    Expect.Equal(request.Caller.Name, "sim");
                    kept.Add(request);
                }
            });
        kept[0].Respond(new Amount { Value = kept[0].Value.Value + 10 });
        kept[1].Fail("no");
        Expect.Throws<InvalidOperationException>(() => kept[0].Caller.ToString(), "past its frame");
        Expect.That(Await(first).Response.Value == 11 && Await(second).Message == "no", "both are answered");
    }

    public void AThrowUndoesAGroup()
    {
        EntityId id = Spawn(Part(new Health()));
        Give<Health>(id, "ann");
        Entity entity = ann.World.EntityWith(id);
        ann.World.Atomically(() => ann.World.Set(entity, new Health { Current = 1 }));
        Expect.Throws<DivideByZeroException>(() => ann.World.Atomically(() =>
                                                                        {
                                                                            ann.World.Set(
                                                                                entity, new Health { Current = 2 });
                                                                            ann.World.Emit(entity, new Damaged());
                                                                            throw new DivideByZeroException();
                                                                        }));
        ann.World.Emit(entity, new Damaged { Amount = 1 }, new[] { "worker" });
        ann.World.Emit(entity, new Damaged { Amount = 2 }, new string[0]);
        var hits = new List<int>();
        Tick(3, Worker, frame => hits.AddRange(Worker.World.ReceivedEvents<Damaged>().Select(hit => hit.Value.Amount)));
        Expect.Items(hits, 1);
        Expect.Equal(Worker.World.Query<Health>()[0].Value.Current, 1);
    }

    public void AHandoverCanBeDelayed()
    {
        EntityId id = Spawn(Part(new Health()));
        Give<Health>(id, "ann");
        Entity entity = ann.World.EntityWith(id);
        Worker.World.Send(WorldCommands.AssignAuthority,
            new AssignAuthorityRequest { Entity = id, Components = new uint[] { 1001 } });
        Tick(5, ann,
            frame =>
            {
                foreach (var change in ann.World.AuthorityChanges<Health>())
                    ann.World.DelayHandover<Health>(change.Entity);
            });
        Expect.Equal(ann.World.AuthorityOver<Health>(entity), Authority.LossImminent);
        ann.World.ReleaseAuthority<Health>(entity);
        Tick(2);
        Expect.Fails(() => ann.World.Set(entity, new Health()), ErrorCode.NoAuthority, "game.Health");
    }
}
