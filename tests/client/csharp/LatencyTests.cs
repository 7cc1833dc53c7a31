using System;
using System.Collections.Generic;
using System.Linq;
using Mayfly;
using Race;

class LatencyTests : Stage
{
    readonly Client ann;
    readonly EntityId id;
    Press press;
    Entity shell;
    double drift;
    int replays;

    public LatencyTests() : base("race", RaceSchema.Instance)
    {
        ann = Join("ann", new ClientOptions { LinkConditions = { Delay = TimeSpan.FromMilliseconds(75) } });
        ann.Interpolate<Position>();
        ann.Predict<Press, Position, Gun>(entity => press, Step);
        id = Spawn(Part(new Position()), Part(new Pad()), Part(new Gun { Ammunition = 9 }));
        Give<Pad>(id, "ann");
        Tick(20);
    }

    void Step(InputStep step, Press input, ref Position position, ref Gun gun)
    {
        if (input.Jump && press.Jump) throw new DivideByZeroException();
        replays += step.IsReplay ? 1 : 0;
        position.X += input.Run * step.Dt + drift;
        if (!input.Blink) return;
        --gun.Ammunition;
        Entity made = step.Spawn(new Shell { Input = 7 }, position);
        if (!made.IsNull) shell = made;
    }

    double X(ComponentView view) => ann.World.Get<Position>(ann.World.EntityWith(id), view).X;

    public void Rule42_APlayerMovesAtOnceAndTheServerAgrees()
    {
        press.Run = 5;
        Tick(2);
        Expect.That(
            X(ComponentView.Latest) == 0 && Math.Abs(X(ComponentView.Predicted) - 0.2) < 1e-6, "it is predicted");
        Expect.That(X(ComponentView.Interpolated) > 0, "it is drawn ahead");
        Tick(48);
        press.Run = 0;
        Tick(30);
        Expect.That(Math.Abs(X(ComponentView.Latest) - 5) < 0.01, "the server has moved it as far");
        Expect.That(ann.Clock.Corrections == 0 && ann.Clock.RoundTrip > 0.15, "no correction was needed");
    }

    public void AWrongPredictionIsCorrectedByReplays()
    {
        drift = 1;
        Tick();
        drift = 0;
        Tick(60);
        Expect.That(
            ann.Clock.Corrections == 1 && replays > 0 && X(ComponentView.Predicted) == 0, "it is corrected once");
    }

    public void TheServersEntityTakesOverAPredictedSpawn()
    {
        press.Blink = true;
        Tick();
        press.Blink = false;
        Expect.That(ann.World.IdOf(shell).Value == 0 && ann.World.Get<Shell>(shell).Input == 7, "it appears at once");
        Tick(30);
        Expect.That(ann.World.IdOf(shell).Value != 0, "it is the server's");
        Expect.Items(ann.World.Query<Shell>().Select(found => found.Entity), shell);
    }

    public void InputsThatWereNeverRunAreReported()
    {
        press.Run = 2;
        Tick(2);
        ann.Disconnect();
        var missed = new List<MissedInput<Press>>();
        Tick(1, ann, frame => missed.AddRange(ann.World.MissedInputs<Press>()));
        Expect.That(missed.Last().Input.Run == 2 && missed.Last().Fate == InputFate.Dropped, "the last was dropped");
    }

    public void AStepThatThrowsLosesNoNewsAndNoInput()
    {
        StartSpawn(Part(new Gun()));
        press.Blink = true;
        Tick();
        press = new Press { Jump = true };
        int thrown = 0, added = 0, missed = 0;
        Action<Frame> count = frame =>
        {
            added += ann.World.AddedComponents<Gun>().Count;
            missed += ann.World.MissedInputs<Press>().Count;
        };
        for (int tick = 0; tick < 30; ++tick)
        {
            try
            {
                Tick(1, ann, count);
            }
            catch (Exception failure)
            {
                thrown += (failure.InnerException ?? failure) is DivideByZeroException ? 1 : 0;
            }
        }
        Expect.Equal($"{thrown} {added} {missed}", "30 1 0");
        Expect.That(!ann.IsInFrame && ann.World.IdOf(shell).Value != 0, "the shell is the server's");
        press = new Press { Run = 1 };
        Tick(40);
        Expect.That(X(ComponentView.Latest) > 0.3, "it moves");
    }

    public void AnEventIsDueAfterItArrives()
    {
        ann.DelayEvents<Burst>();
        EntityId flying = Spawn(Part(new Shell()));
        Give<Shell>(flying, "sim");
        Worker.World.Emit(Worker.World.EntityWith(flying), new Burst { Size = 4 });
        string story = "";
        Tick(20, ann,
            frame =>
            {
                foreach (var burst in ann.World.DueEvents<Burst>()) story += "due " + burst.Value.Size;
                foreach (var burst in ann.World.ReceivedEvents<Burst>()) story += "arrives, ";
            });
        Expect.Equal(story, "arrives, due 4");
    }
}
