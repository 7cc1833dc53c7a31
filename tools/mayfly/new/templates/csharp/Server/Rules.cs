// Usage: Server [URL]. Prints the URL once clients can play.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using Game;
using Mayfly;

public static class Rules
{
    static void HandleAttacks(World world)
    {
        foreach (var attack in world.ReceivedRequests(HealthCommands.Attack))
        {
            Health health = world.Get<Health>(attack.Entity);
            health.Current -= Math.Clamp(attack.Value.Damage, 0, health.Current);
            if (health.Current == 0)
            {
                world.Emit(attack.Entity, new Died());
                health.Current = 100;
            }
            world.Set(attack.Entity, health);
            attack.Respond(new Nothing());
        }
    }

    static void Work(string url, Action<string> onReady, CancellationToken stop)
    {
        using (var worker = new Client(GameSchema.Instance, new ClientOptions { JoinText = "rules worker" }))
        {
            worker.Connect(url);
            for (; !stop.IsCancellationRequested; worker.EndFrame())
            {
                worker.Wait(TimeSpan.FromSeconds(1.0 / 60));
                Frame frame = worker.BeginFrame();
                if (frame.Disconnected) throw new InvalidOperationException(frame.DisconnectMessage);
                if (frame.Synchronized) onReady(url);
                HandleAttacks(worker.World);
            }
        }
    }

    public static void Serve(string url, Action<string> onReady, CancellationToken stop)
    {
        using (var host = new Host(url)) Work(host.Url, onReady, stop);
    }

    static void Main(string[] arguments)
    {
        var stop = new CancellationTokenSource();
#if NET
        // Otherwise mayfly-server would outlive this process.
        void OnTerminate(PosixSignalContext signal)
        {
            signal.Cancel = true;
            stop.Cancel();
        }
        using var registration = PosixSignalRegistration.Create(PosixSignal.SIGTERM, OnTerminate);
#endif
        Serve(arguments.Length > 0 ? arguments[0] : "tcp://127.0.0.1:7777", Console.WriteLine, stop.Token);
    }
}
